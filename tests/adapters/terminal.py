"""An operator at `bulkhead init`, who gives the answers that a test lists."""

import asyncio


class Operator:
    """Each answer is a part of the question that is expected next, and the reply to it."""

    def __init__(self, *answers):
        self._answers = list(answers)
        self.shown, self.saved, self.offered = "", {}, []

    async def goes_through(self, questions):
        """They run event loops of their own, so they need a thread beside the doubles."""
        found = await asyncio.to_thread(questions, self)
        assert not self._answers, "these were never asked"
        return found

    def say(self, text):
        self.shown += f"{text}\n"

    def ask(self, question, default=None):
        assert self._answers, f"no answer to {question!r}"
        expected, reply = self._answers.pop(0)
        assert expected in question
        return reply() if callable(reply) else reply

    confirm = ask_secret = ask

    def ask_for_some(self, question, names):
        self.offered.append(names)
        return [names.index(name) for name in self.ask(question)]

    def all_pass(self, checks):
        for check in checks:
            if check.is_warning or not check.ok:
                self.say(check.detail)
        return all(check.ok for check in checks)

    def save(self, variable, value):
        self.saved[variable] = value
