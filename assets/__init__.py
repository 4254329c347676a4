"""The software-defined assets, a module per domain. The rules stay in the library."""
