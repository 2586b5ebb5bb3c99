"""The files that users keep: experiments, sessions and tables of runs."""
