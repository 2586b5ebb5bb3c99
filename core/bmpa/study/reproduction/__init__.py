"""The experiments of the paper and the thesis, run again and judged against what they claim."""
