"""Ways to teach the encoder-decoder what a phrase-based system knows.

Each method is a module with one option. `seams` says where a method can join the network, and
`catalogue` lists them all. Decoding imports these modules, so none imports torch when it loads.
"""
