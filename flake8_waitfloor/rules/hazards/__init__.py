"""The analyses behind LAG301 and LAG302, which need one file and no test."""
