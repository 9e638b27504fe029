"""The remote file systems that TensorFlow used to have. Imports no TensorFlow."""

_COPY_COMMANDS = {"s3": "aws s3 sync", "hdfs": "hdfs dfs -get and -put", "viewfs": "hdfs dfs -get and -put"}
REMOVED = tuple(_COPY_COMMANDS)


def no_file_system(scheme: str) -> str:
    tool = f" ({_COPY_COMMANDS[scheme]})" if scheme in _COPY_COMMANDS else ""
    return (
        f"TensorFlow has no file system for {scheme}://. Use a local or mounted folder instead, and copy it to and "
        f"from the store{tool}: a copied model folder resumes where it stopped."
    )
