from tests import office_samples


async def test_office_files_are_read_and_those_without_text_are_kept(world, member):
    files = {
        "prices.xlsx": office_samples.xlsx(),
        "bundle.zip": office_samples.zipped({"a.txt": "words"}),
        "sales.csv": b"bolt,3\n" * 300_000,
    }

    turn = await world.ask(member, await world.channel(), files=files)

    assert turn.saw("[Sheet Prices]") and turn.saw("| Bolt | 3 |")
    assert turn.prompts[0].last_user.count("it is kept as it came, but has no text") == 2
