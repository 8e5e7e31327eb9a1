"""Functions of tables: summaries, intervals and paired tests."""
