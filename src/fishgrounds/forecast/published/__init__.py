"""The models of the two published CPUE studies, and the models that they were compared with."""
