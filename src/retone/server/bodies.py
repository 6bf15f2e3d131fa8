"""What requests may hold. Any other field is refused, so none can name a file, model or URL."""

from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    WithJsonSchema,
    model_validator,
)

from retone.emotions import EMOTIONS, parse_emotion
from retone.pipeline.api import MAX_RESULTS
from retone.pipeline.document import MAX_CHARACTERS

# Room for the longest text with every character escaped.
MAX_BODY_BYTES = 2 * 1024 * 1024
MAX_TEXTS = 64

Text = Annotated[str, Field(max_length=MAX_CHARACTERS, examples=["Why the hell is this broken?"])]
Term = Annotated[str, Field(min_length=1, max_length=200)]
Emotion = Annotated[
    str,
    Field(max_length=40),
    AfterValidator(parse_emotion),
    WithJsonSchema({"type": "string", "enum": list(EMOTIONS)}),
]


class DetectBody(BaseModel):
    """`text` gets one result, and `texts` a list of results."""

    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        json_schema_extra={
            "oneOf": [
                {"required": ["text"], "properties": {"text": {"type": "string"}}},
                {"required": ["texts"], "properties": {"texts": {"type": "array"}}},
            ]
        },
    )

    text: Text | None = None
    texts: Annotated[list[Text], Field(max_length=MAX_TEXTS)] | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError('give either "text" or "texts"')
        return self

    def all_texts(self) -> list[str]:
        return (self.texts or []) if self.text is None else [self.text]

    def options(self) -> dict[str, Any]:
        """The keyword arguments of the Python API."""
        return self.model_dump(exclude={"text", "texts"})


class _RewritingBody(DetectBody):
    keep: list[Term] = Field([], max_length=100, description="Terms that must stay.")
    n: int = Field(1, ge=1, le=MAX_RESULTS, description="The result and its alternatives.")


class SoftenBody(_RewritingBody):
    steps: int | None = Field(None, ge=1, description="Go this many edges down the graph.")


class LadderBody(_RewritingBody):
    from_: Emotion | None = Field(None, validation_alias=AliasChoices("from", "from_"))


class RewriteBody(LadderBody):
    to: Emotion
    intensity: float | None = Field(None, ge=0, le=1)
