"""How well a rule suits the topic of a sentence in its document (Cui et al. 2014).

A denoising autoencoder gives the topic z = tanh(b + Σ_w x_w E_w) of a bag of words x, weighted by
tf-idf. A rule's vector v is the mean topic of the training sentences that use the rule. The rules
are minimum translation units, so that rare phrase pairs share what is known of their parts.
"""
