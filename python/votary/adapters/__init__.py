"""One module per solver or modelling library, imported only when used."""
