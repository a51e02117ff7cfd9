"""The turns between the model and its tools, up to an answer or the ceiling."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from pydantic_ai.exceptions import UnexpectedModelBehavior
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from waybook.agent import models
from waybook.agent.guidance import guidance
from waybook.agent.toolbox import Outcome, Toolbox, schema_of

_ROLE: Final = (
    "You answer a question about one repository. Reply in plain text or Markdown. "
    "Each call that you claim will be checked against the code, so do not mark calls as checked yourself."
)
_SPENT: Final = "No tool calls are left. Answer now with what you have, and say what is still unknown."
_NOT_RUN: Final = "Not run: no tool calls are left."


class Conversation:
    def __init__(self, toolbox: Toolbox, ceiling: int, on_call: Callable[[str], None] | None) -> None:
        self._toolbox = toolbox
        self._ceiling = ceiling
        self._on_call = on_call
        self._findings: list[str] = []
        self._definitions = [
            ToolDefinition(
                name=name, description=each.help, parameters_json_schema=schema_of(each), strict=False
            )
            for name, each in toolbox.operations.items()
        ]
        self.tools: list[str] = []
        self.input_tokens = self.output_tokens = 0
        self.warnings: list[str] = []

    async def answer(self, question: str) -> str:
        async with models.connected() as model:
            messages: list[ModelMessage] = [_request(UserPromptPart(question))]
            while len(self.tools) < self._ceiling:
                response = await self._reply(model, messages, self._definitions)
                if not response.tool_calls:
                    return self._text(response) or await self._from_findings(model, question)
                returns = [self._run(call) for call in response.tool_calls]
                closing = [UserPromptPart(_SPENT)] * (len(self.tools) >= self._ceiling)
                messages += [response, _request(*returns, *closing)]
            self.warnings.append(
                f"It stopped at the limit on tool calls ({self._ceiling}), so it may lack something."
            )
            response = await self._reply(model, messages, self._definitions, {"tool_choice": "none"})
            return self._text(response) or await self._from_findings(model, question)

    async def _from_findings(self, model: Model, question: str) -> str:
        """Start afresh with no tools: some servers ignore `tool_choice`, and some models fall silent."""
        findings = "\n\n".join(self._findings)
        prompt = f"{question}\n\nThe tools found this:\n\n{findings or 'Nothing.'}\n\n{_SPENT}"
        if text := self._text(await self._reply(model, [_request(UserPromptPart(prompt))], [])):
            return text
        if len(self.tools) < self._ceiling:
            raise UnexpectedModelBehavior("it gave no text twice")
        last = self._findings[-1] if self._findings else "Nothing: every call failed."
        return f"The model gave no answer within its tool calls. The last thing that it found:\n\n{last}"

    async def _reply(
        self,
        model: Model,
        messages: list[ModelMessage],
        tools: list[ToolDefinition],
        settings: ModelSettings | None = None,
    ) -> ModelResponse:
        response = await models.request(
            model, messages, ModelRequestParameters(function_tools=tools), settings
        )
        self.input_tokens += response.usage.input_tokens
        self.output_tokens += response.usage.output_tokens
        return response

    def _run(self, call: ToolCallPart) -> ToolReturnPart:
        outcome = Outcome(_NOT_RUN, failed=True)
        if len(self.tools) < self._ceiling:
            self.tools.append(models.encodable(call.tool_name))
            if self._on_call:
                self._on_call(self.tools[-1])
            outcome = self._toolbox.run(call.tool_name, call.args)
        if not outcome.failed:
            self._findings.append(f"{call.tool_name} {call.args_as_json_str()}\n{outcome.text}")
        return ToolReturnPart(
            call.tool_name, outcome.text, call.tool_call_id, outcome="failed" if outcome.failed else "success"
        )

    def _text(self, response: ModelResponse) -> str:
        """Text that comes with tool calls only announces them."""
        if response.tool_calls:
            return ""
        text = models.text_in(response)
        if text and response.finish_reason == "length":
            self.warnings.append("The model ran out of tokens, so the answer is cut short.")
        return text


def _request(*parts: UserPromptPart | ToolReturnPart) -> ModelRequest:
    return ModelRequest(parts, instructions=f"{_ROLE}\n\n{guidance()}")
