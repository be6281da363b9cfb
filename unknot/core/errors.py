"""The one family of exceptions. `cli` maps it to exit codes and `serving` to HTTP statuses."""


class UnknotError(Exception):
    """Its message is written for the user."""


class InputError(UnknotError):
    """A file, setting or request cannot be used as it is."""


class LimitError(InputError):
    """Input is past a stated limit."""


class SourceError(InputError):
    """Python cannot take this text as a program."""


class SandboxError(UnknotError):
    """There is no working jail."""


class EngineError(UnknotError):
    """There is no working model."""


class PromptTooLongError(EngineError):
    """The prompt leaves the model no room to answer. A shorter one may work."""


class EnginePausedError(EngineError):
    """The model has given its GPU to a training run, and comes back by itself."""


class CancelledError(UnknotError):
    """The caller no longer wants the answer."""


class SamplingStoppedError(CancelledError):
    """The caller can wait no longer, and still wants the samples that are finished."""
