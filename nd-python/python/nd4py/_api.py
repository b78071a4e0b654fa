"""The public names."""

from nd4py import _native
from nd4py._batches import Batches, batches
from nd4py._datasets import DataSet, MultiDataSet
from nd4py._embeddings import Embeddings
from nd4py._errors import (
    ArgumentError,
    Error,
    LimitError,
    MalformedError,
    MismatchError,
    NdWarning,
    UnsupportedError,
)
from nd4py._evaluation import Evaluation
from nd4py._files import convert, diff, inspect, load, save, tensors, validate
from nd4py._from_torch import from_torch
from nd4py._graph import Graph
from nd4py._layers import Input, Layer
from nd4py._model import Model
from nd4py._normalizers import ImageScaler, MinMaxScaler, Normalizer, Standardizer
from nd4py._page import Page, view
from nd4py._params import Params
from nd4py._session import Session
from nd4py._values import Saved

__version__ = _native.VERSION

__all__ = [
    "ArgumentError",
    "Batches",
    "DataSet",
    "Embeddings",
    "Error",
    "Evaluation",
    "Graph",
    "ImageScaler",
    "Input",
    "Layer",
    "LimitError",
    "MalformedError",
    "MinMaxScaler",
    "MismatchError",
    "Model",
    "MultiDataSet",
    "NdWarning",
    "Normalizer",
    "Page",
    "Params",
    "Saved",
    "Session",
    "Standardizer",
    "UnsupportedError",
    "__version__",
    "batches",
    "convert",
    "diff",
    "from_torch",
    "inspect",
    "load",
    "save",
    "tensors",
    "validate",
    "view",
]
