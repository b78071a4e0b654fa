"""The format `dl4j`."""

from __future__ import annotations

from functools import cached_property
from typing import ClassVar

from pyspark.sql import SparkSession
from pyspark.sql.datasource import DataSource
from pyspark.sql.types import StructType

from nd4py.spark._modes import add_missing_modes
from nd4py.spark._options import Options
from nd4py.spark._reading import Reader, Rows
from nd4py.spark._survey import Survey
from nd4py.spark._writing import Writer

_FORMAT = "dl4j"
# The options whose defaults are settings of the session, under `spark.sql.files`.
_SETTINGS = ("ignoreCorruptFiles", "maxPartitionBytes", "minPartitionNum")


def register(spark: SparkSession) -> None:
    """Adds the format `dl4j` to a session, for `spark.read` and `df.write`.

    The options `ignoreCorruptFiles`, `maxPartitionBytes` and `minPartitionNum` default to what the session's
    settings under `spark.sql.files` are now.
    """
    probe = spark.range(0)
    settings = {name: spark.conf.get(f"spark.sql.files.{name}", None) for name in _SETTINGS}
    defaults = {name: value for name, value in settings.items() if value is not None}
    # A client of Spark Connect has no context to ask.
    if hasattr(spark, "sparkContext"):
        defaults.setdefault("minPartitionNum", str(spark.sparkContext.defaultParallelism))

    # The source runs in other processes, which get nothing but its class.
    class SourceOfSession(Source):
        session_defaults = defaults

    spark.dataSource.register(SourceOfSession)
    add_missing_modes(type(probe.write), _FORMAT)


class Source(DataSource):
    session_defaults: ClassVar[dict[str, str]]

    @classmethod
    def name(cls) -> str:
        return _FORMAT

    def schema(self) -> StructType:
        return Rows.of(self._survey).schema()

    def reader(self, schema: StructType) -> Reader:
        # Spark sends this object to every task as well, which has no use for the list of all files.
        survey = self._survey
        del self._survey
        return Reader(survey, schema, self._options)

    def writer(self, schema: StructType, overwrite: bool) -> Writer:
        return Writer(schema, self._options, overwrite)

    @property
    def _options(self) -> Options:
        return Options(self.options, self.session_defaults)

    @cached_property
    def _survey(self) -> Survey:
        return Survey.of(self._options)
