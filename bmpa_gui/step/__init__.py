"""The Step page: one step of one lane, stage by stage."""
