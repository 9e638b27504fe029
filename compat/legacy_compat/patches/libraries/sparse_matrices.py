"""What SciPy's sparse matrices dropped: `.A` and `.H`, and a `dok_matrix` that can be updated like a dictionary."""

from typing import Any


def apply(sparse: Any) -> None:
    members = {"A": property(lambda self: self.toarray()), "H": property(lambda self: self.conj().T)}
    for name, member in members.items():
        if not hasattr(sparse.csr_matrix, name):
            setattr(sparse.spmatrix, name, member)
    if not hasattr(sparse.dok_matrix, "_update"):
        sparse.dok_matrix._update = lambda self, data: self._dict.update(data)
