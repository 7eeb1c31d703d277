"""Running a real clang beside gpudefs."""
