//! The limits and habits of DuckDB itself, which results and workspaces must not suffer from.
