"""The neural network joint model (Devlin et al. 2014).

p(e | f) = Π_i p(e_i | e_{i-n} … e_{i-1}, f_{a_i - m} … f_{a_i + m}), where a_i is the source word
with which e_i is affiliated.
"""
