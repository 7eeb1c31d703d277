"""As much of the C preprocessor as directives need: tokens, macros and `#if` arithmetic."""
