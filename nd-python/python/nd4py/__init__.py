"""Deeplearning4j's models, arrays, data sets, normalizers and word vectors, without a JVM.

`load` opens any file by its content, and `save` writes what DL4J loads. `Model` predicts, and becomes an ONNX graph or
a PyTorch module. `inspect`, `validate`, `convert` and `diff` do what the `nd` command does.
"""

# The `nd` command starts by importing this package, so NumPy and the rest wait for the first use of a name.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from nd4py._api import *
    from nd4py._api import __all__ as __all__
else:

    def __getattr__(name: str) -> object:
        if not name.startswith("_") or name in ("__all__", "__version__"):
            _import_names()
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        _import_names()
        return globals()["__all__"]

    def _import_names() -> None:
        import nd4py._api as api

        globals().update({name: getattr(api, name) for name in api.__all__}, __all__=api.__all__)


del TYPE_CHECKING
