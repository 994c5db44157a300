import stat

from dotenv import dotenv_values

from tests.cli.shell import space_of


def point_at(shell, *doubles):
    """Their addresses, but not their tokens: `init` asks for those."""
    for double in doubles:
        shell.env |= {name: value for name, value in double.env().items() if name.endswith("_URL")}


async def test_from_nothing_to_an_install_that_doctor_passes(
    shell, slack, discord, model, database
):
    point_at(shell, slack, discord, model)
    staff = discord.add_role("Staff")

    said = await shell.run_beside_doubles(
        "init",
        *("y", f' "{slack.bot_token}" ', slack.app_token),
        *("y", discord.token, "nobody", "staff"),
        *(model.name, f"openai-chat:{model.name}", model.api_key),
        *("North Wind", "support", "You answer support questions.", "y"),
    )

    assert "https://api.slack.com/apps?new_app=1&manifest_json=" in said
    assert "https://discord.com/oauth2/authorize?client_id=" in said
    assert said.endswith("/bulkhead bind support\n")
    assert stat.S_IMODE((shell.folder / ".env").stat().st_mode) == 0o600
    report = await shell.run_beside_doubles("doctor")
    assert report.count("is in tenant north-wind, with 1 binding") == 2
    assert "support questions" in await shell.run_beside_doubles("profile show support")
    with database.transaction(read_only=True) as tx:
        tenant = tx.tenants.named("north-wind")
    assert tenant.staff_roles == {staff.id} and str(tenant.admin_space) == space_of(slack)


async def test_a_second_run_adds_a_platform_and_keeps_the_rest(shell, slack, discord, model):
    point_at(shell, slack, discord, model)
    shell.write(".env", f"\ufeffBULKHEAD_MODEL=ollama:old\r\nOPENAI_API_KEY={model.api_key}")
    tokens, chosen = (slack.bot_token, slack.app_token), f"openai-chat:{model.name}"
    await shell.run_beside_doubles("init", "y", *tokens, "n", chosen, "ours", "", "", "n")

    said = await shell.run_beside_doubles("init", "n", "y", discord.token, "", "", "ours", "y")

    assert "Write `ours` to join that tenant" in said
    assert f"+ space {space_of(discord)}" in said and "~ profile assistant: offered_to" in said
    assert "+ tenant" not in said and "+ profile" not in said
    saved = dotenv_values(shell.folder / ".env")
    assert saved["BULKHEAD_MODEL"] == chosen and saved["OPENAI_API_KEY"] == model.api_key
    assert (await shell.run_beside_doubles("doctor")).count("is in tenant ours") == 2


async def test_a_bad_token_is_explained_and_nothing_is_saved(shell, slack, discord):
    point_at(shell, slack, discord)

    said = await shell.run_beside_doubles(
        "init", "y", "xoxb-wrong", slack.app_token, "n", "y", "wrong", "n", status=1
    )

    assert "SLACK_BOT_TOKEN does not work" in said and "Discord refused DISCORD_TOKEN" in said
    assert not (shell.folder / ".env").exists()
    assert "no tenant yet" in await shell.run_beside_doubles("routes", status=1)
