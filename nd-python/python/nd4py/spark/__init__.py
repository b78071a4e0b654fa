"""DL4J's data sets, word vectors and models on Spark.

`register` adds the format `dl4j` for reading and writing. `predict` is a column expression, `fit_normalizer` and
`evaluate` work by partition and merge the results, and `validate` audits a tree of files.

It needs the extra `spark`, which brings PySpark and PyArrow.
"""

from nd4py.spark._audit import validate
from nd4py.spark._merging import evaluate, fit_normalizer
from nd4py.spark._predict import predict
from nd4py.spark._source import register

__all__ = ["evaluate", "fit_normalizer", "predict", "register", "validate"]
