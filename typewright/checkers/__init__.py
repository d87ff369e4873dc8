"""The type checkers, each as a subprocess behind the ``Checker`` protocol."""
