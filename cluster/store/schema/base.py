"""What all tables share."""

from sqlalchemy import JSON, BigInteger, Integer, MetaData

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_key",
        "ix": "%(table_name)s_by_%(column_0_name)s",
        "uq": "%(table_name)s_one_%(column_0_name)s",
        "fk": "%(table_name)s_has_%(column_0_name)s",
    }
)

# SQLite counts up only a key that is spelled INTEGER.
Serial = BigInteger().with_variant(Integer, "sqlite")
Json = JSON(none_as_null=True)
