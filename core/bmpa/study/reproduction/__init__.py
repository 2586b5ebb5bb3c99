"""The experiments of the paper and the thesis, run again to test their claims."""
