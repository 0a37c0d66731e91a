"""Neural word aligners: feed-forward (Yang et al. 2013) and recurrent (Tamura et al. 2014).

In each direction, every generated word j takes a position a_j among the given words, or NULL:

    s(a) = Σ_j lexical(j, a_j) + jump(d_j) + w · h_j,    d_j = a_j - the last position before it

Only the recurrent model has the last term. In the tensors, rows are generated words and columns
are positions: column 0 is NULL, or the start of the sentence, and column i is the i-th given word.
"""
