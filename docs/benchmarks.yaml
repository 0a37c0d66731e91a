# The tables of benchmarks.md. `make bench` rewrites this file, and keeps no other comments.
# After an edit by hand, run: make bench ARGS=--page-only
version: 1
tables:
  decoding/multi30k:
  - title: Multi30k
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench MOSES=mosesdecoder ARGS="--decoding multi30k"
    columns: [Decoder, Beam, Threads, Words/s, Mean score, At best, Peak MB]
    rows:
    - [hybrid-smt, '10', '1', '84,402', '-43.3010', 84.9%, '91']
    - [hybrid-smt, '30', '1', '49,922', '-43.2836', 96.6%, '91']
    - [hybrid-smt, '45', '1', '46,470', '-43.2820', 97.8%, '92']
    - [hybrid-smt, '60', '1', '40,343', '-43.2812', 98.7%, '93']
    - [hybrid-smt, '200', '1', '15,491', '-43.2804', 99.5%, '101']
    - [hybrid-smt, '60', '2', '61,049', '-43.2812', 98.7%, '93']
    - [Moses2, '100', '1', '11,094', '-43.2882', 93.9%, '55']
    - [Moses2, '400', '1', '3,461', '-43.2814', 98.6%, '56']
    - [Moses2, '1,000', '1', '1,271', '-43.2804', 99.6%, '63']
    note: The default beam is 60. It scores better than Moses2 at 400, and is 11.7 times as fast.
  decoding/europarl:
  - title: Europarl
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench MOSES=mosesdecoder ARGS="--decoding europarl"
    columns: [Decoder, Beam, Threads, Words/s, Mean score, At best, Peak MB]
    rows:
    - [hybrid-smt, '10', '1', '49,992', '-62.4652', 72.2%, '221']
    - [hybrid-smt, '30', '1', '35,476', '-62.4301', 89.4%, '221']
    - [hybrid-smt, '45', '1', '27,616', '-62.4248', 92.5%, '221']
    - [hybrid-smt, '60', '1', '21,300', '-62.4220', 94.8%, '221']
    - [hybrid-smt, '200', '1', '7,785', '-62.4165', 99.0%, '223']
    - [hybrid-smt, '60', '2', '37,460', '-62.4220', 94.8%, '221']
    - [Moses2, '100', '1', '5,301', '-62.4671', 72.7%, '225']
    - [Moses2, '400', '1', '2,153', '-62.4260', 92.8%, '236']
    - [Moses2, '1,000', '1', '935', '-62.4194', 97.0%, '251']
    note: A beam of 45 scores better than Moses2 at 400, and is 12.8 times as fast. The default beam is 9.9 times as fast.
  training/europarl:
  - title: Europarl
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench MOSES=mosesdecoder FAST_ALIGN=fast_align/build ARGS="--training europarl"
    bleu_signature: tok:none
    columns: [System, Align, LM, Extract, Tune, Whole, Test BLEU]
    rows:
    - [Moses, '206 s, 424 MB', '9 s, 486 MB', '310 s, 1,120 MB', '1,162 s, 788 MB', '1,686 s', '27.1']
  training/multi30k:
  - title: Multi30k
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench MOSES=mosesdecoder FAST_ALIGN=fast_align/build ARGS="--training multi30k"
    bleu_signature: tok:none
    columns: [System, Whole, Test BLEU]
    rows:
    - [Moses, 274 s, '40.1']
  training/tanaka:
  - title: Tanaka
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench MOSES=mosesdecoder FAST_ALIGN=fast_align/build ARGS="--training tanaka"
    bleu_signature: tok:none
    columns: [System, Whole, Test BLEU]
    rows:
    - [Moses, 556 s, '26.0']
  reordering/multi30k:
  - title: Multi30k
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench ARGS="--reordering multi30k"
    bleu_signature: tok:none
    columns: [Reordering model, Dev BLEU]
    rows:
    - ['`wbe-msd`', 42.03 (41.91 to 42.11)]
    - ['`hier-msd`', 42.30 (42.22 to 42.35)]
    - ['`hier-mslr`', 42.26 (42.07 to 42.36)]
  reordering/tanaka:
  - title: Tanaka
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench ARGS="--reordering tanaka"
    bleu_signature: tok:none
    columns: [Reordering model, Dev BLEU]
    rows:
    - ['`wbe-msd`', 30.13 (29.80 to 30.45)]
    - ['`hier-msd`', 30.67 (30.41 to 31.18)]
    - ['`hier-mslr`', 30.77 (30.44 to 31.17)]
  features/multi30k:
  - title: Multi30k
    machine: 2 GHz Xeon
    command: make bench ARGS="--features nplm rnn_lm nnjm nnjm_encoder nnltm rnn_joint rnn_lm_r2l nnjm_r2l nnjm_t2s brae cptm bilingual_embedding rae_reordering maxent_reordering"
    bleu_signature: tok:none
    columns: [Network, Perplexity, Test BLEU in search, 'Test BLEU, rescoring', 'Training, s', Training tokens/s, Words/s]
    rows:
    - [Baseline, '', 40.99 (40.88 to 41.09), '', '', '', '6,624']
    - ['`nplm`', '29.4', 42.15 (42.02 to 42.26), 42.12 (42.01 to 42.21), '145', '25,537', '2,915']
    - ['`rnn_lm`', '23.5', 42.87 (42.76 to 43.04), 42.82 (42.73 to 42.90), '242', '13,796', '313']
    - ['`nnjm`', '3.6', 42.35 (42.15 to 42.49), 42.17 (41.93 to 42.32), '184', '18,520', '2,627']
    - ['`nnjm_encoder`', '3.6', 42.81 (42.69 to 43.02), 42.28 (42.17 to 42.35), '245', '13,679', '2,359']
    - ['`nnltm`', '3.0', 42.22 (41.80 to 42.46), 42.20 (41.95 to 42.41), '159', '19,993', '4,199']
    - ['`rnn_joint`', '3.4', 43.45 (43.11 to 43.87), 43.34 (43.16 to 43.44), '363', '9,088', '200']
    - ['`rnn_lm_r2l`', '23.2', '', 42.69 (42.54 to 42.90), '249', '13,372', '774']
    - ['`nnjm_r2l`', '3.6', '', 42.55 (42.44 to 42.69), '179', '19,422', '3,421']
    - ['`nnjm_t2s`', '3.2', '', 41.43 (41.33 to 41.55), '173', '19,944', '1,090']
    - ['`brae`', '', 41.15 (41.07 to 41.28), '', '428', '', '']
    - ['`cptm`', '', 41.76 (41.66 to 41.88), '', '153', '', '']
    - ['`bilingual_embedding`', '', 41.10 (40.95 to 41.26), '', '68', '', '']
    - ['`rae_reordering`', '', 42.50 (42.42 to 42.64), '', '278', '', '']
    - ['`maxent_reordering`', '', 41.13 (41.06 to 41.20), '', '37', '', '']
    note: |-
      This machine has about half the speed of the EPYC. The phrase models were measured only in search.
      Among them, `rae_reordering` gains 1.5 BLEU and `cptm` gains 0.8. `brae`, `bilingual_embedding` and
      `maxent_reordering` do not help: their gains are under 0.2 on test, and smaller still on dev.
  features/tanaka:
  - title: Tanaka
    machine: null
    command: make bench ARGS="--features brae rae_reordering maxent_reordering --corpus tanaka"
    bleu_signature: tok:none
    columns: [Network, Test BLEU in search]
    rows:
    - [Baseline, 29.30 (29.16 to 29.55)]
    - ['`brae`', 29.57 (29.01 to 29.94)]
    - ['`rae_reordering`', 29.98 (29.82 to 30.20)]
    - ['`maxent_reordering`', 28.66 (28.25 to 28.89)]
    note: |-
      The gain of `brae` is within the range of the seeds. `rae_reordering` gains 0.7 on test but loses
      0.6 on dev, so its gain is uncertain.
  features/europarl:
  - title: Europarl
    machine: null
    command: make bench ARGS="--features brae --corpus europarl"
    bleu_signature: tok:none
    columns: [Network, Test BLEU in search]
    rows:
    - [Baseline, 27.36 (27.12 to 27.50)]
    - ['`brae`', 27.50 (27.43 to 27.55)]
    note: The gain of `brae` is within the range of the seeds.
  mixes/multi30k:
  - title: Multi30k
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench ARGS="--features nnjm+rnn_lm"
    bleu_signature: tok:none
    columns: [Networks, Dev BLEU, Test BLEU, 'Training, s', Words/s]
    rows:
    - [Baseline, 42.26 (42.07 to 42.36), 40.99 (40.88 to 41.09), '', '13,474']
    - ['`nnjm`, `rnn_lm`', 44.49 (44.15 to 44.69), 43.48 (43.27 to 43.67), '313', '574']
  mixes/europarl:
  - title: Europarl
    machine: null
    command: make bench ARGS="--features nnjm+rnn_lm --corpus europarl"
    bleu_signature: tok:none
    columns: [Networks, Test BLEU]
    rows:
    - [Baseline, 27.36 (27.12 to 27.50)]
    - ['`nnjm`, `rnn_lm`', 28.71 (28.58 to 28.87)]
    note: |-
      Two seeds ran on the EPYC and the third on the 2 GHz Xeon. Only their mean and range were recorded,
      so this table cannot be split by machine.
  - title: 'Europarl: training on the EPYC'
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench ARGS="--features nnjm+rnn_lm --corpus europarl"
    columns: [Networks, 'Training, s']
    rows:
    - ['`nnjm`, `rnn_lm`', '681']
  - title: 'Europarl: training on the Xeon'
    machine: 2 GHz Xeon
    command: make bench ARGS="--features nnjm+rnn_lm --corpus europarl"
    columns: [Networks, 'Training, s']
    rows:
    - ['`nnjm`, `rnn_lm`', '1,382']
  lookups/multi30k:
  - title: Multi30k
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench ARGS="--lookups multi30k"
    columns: [Hidden units, Uncached look-ups/s]
    rows:
    - ['256', 7.7 million]
    - ['512', 4.3 million]
  lookups/europarl:
  - title: Europarl
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench ARGS="--lookups europarl"
    columns: [Hidden units, Uncached look-ups/s]
    rows:
    - ['256', 6.7 million]
    - ['512', 3.7 million]
  lookups/multi30k-avx2:
  - title: Multi30k, without AVX-512
    machine: Zen 3 with AVX2, 1 core
    command: make bench ARGS="--lookups multi30k"
    columns: [Hidden units, Uncached look-ups/s]
    rows:
    - ['512', 3.1 million]
  phrases/multi30k:
  - title: Multi30k
    machine: null
    command: make bench ARGS="--phrases multi30k"
    columns: [Model, 'First of 100, %', 'For new pairs, %', 'Word order, %', 'For new pairs, %']
    rows:
    - ['`brae`', '88.6', '86.2', '94.7', '93.6']
    - ['`bilingual_embedding`', '82.5', '80.1', '0.0', '0.0']
  orientations/multi30k:
  - title: Multi30k
    machine: null
    command: make bench ARGS="--phrases multi30k"
    columns: [Predictor, 'Right, %', Perplexity]
    rows:
    - [The commonest orientation, '72.3', '2.008']
    - ['The table, by the current pair', '68.1', '2.136']
    - ['The table, by both pairs', '60.6', '2.467']
    - ['`maxent_reordering`', '77.8', '1.698']
    - ['`rae_reordering`', '78.5', '1.679']
  phrases/tanaka:
  - title: Tanaka
    machine: null
    command: make bench ARGS="--phrases tanaka"
    columns: [Model, 'First of 100, %', 'For new pairs, %', 'Word order, %', 'For new pairs, %']
    rows:
    - ['`brae`', '80.8', '77.6', '89.4', '87.8']
    - ['`bilingual_embedding`', '60.9', '56.2', '0.0', '0.0']
  orientations/tanaka:
  - title: Tanaka
    machine: null
    command: make bench ARGS="--phrases tanaka"
    columns: [Predictor, 'Right, %', Perplexity]
    rows:
    - [The commonest orientation, '56.4', '2.682']
    - ['The table, by the current pair', '63.4', '2.384']
    - ['The table, by both pairs', '65.4', '2.361']
    - ['`maxent_reordering`', '79.7', '1.642']
    - ['`rae_reordering`', '80.6', '1.570']
  speed/multi30k:
  - title: Multi30k
    machine: 2.6 GHz Xeon
    command: make bench ARGS="--speed multi30k"
    columns: [System, Words/s]
    rows:
    - [Baseline, '22,425']
    - ['`brae`', '21,309']
    - ['`cptm`', '21,661']
    - ['`bilingual_embedding`', '21,288']
    - ['`rae_reordering`', '11,656']
    - ['`maxent_reordering`', '8,134']
  pruning/europarl:
  - title: Europarl
    machine: null
    command: make bench ARGS="--pruning europarl"
    bleu_signature: tok:none
    columns: ['`--by`', 'Table, MB', Dev BLEU, Test BLEU, Change]
    rows:
    - [Not pruned, '1,754', 27.48 (27.43 to 27.55), 27.50 (27.43 to 27.55), '']
    - ['`count`', '478', 27.46 (27.41 to 27.49), 27.54 (27.38 to 27.63), '+0.03']
    - ['`significance`', '550', 26.75 (26.73 to 26.77), 26.95 (26.80 to 27.06), '-0.55']
    - ['`brae`', '586', 26.34 (26.33 to 26.35), 26.42 (26.38 to 26.46), '-1.09']
    - ['`top-k`', '631', 25.81 (25.56 to 25.99), 26.17 (25.93 to 26.41), '-1.33']
  hybrid/multi30k-2000:
  - title: Multi30k, first 2,000 pairs
    machine: 2.6 GHz Xeon
    command: make bench ARGS="--hybrid multi30k-2000"
    bleu_signature: tok:none
    columns: [System, Training pairs, Dev BLEU, Test BLEU]
    rows:
    - [Phrases alone, '2,000', 29.72 (29.68 to 29.79), 31.12 (31.12 to 31.14)]
    - [Network alone, '2,000', '22.16', '23.01']
    - ['Hybrid, rescoring', '2,000', 30.56 (30.47 to 30.69), 32.05 (31.50 to 32.33)]
    note: |-
      On test, the hybrid gains 0.9 over the phrases alone, which are the better of its two parts. The
      network was trained on one thread.
  hybrid/multi30k:
  - title: Multi30k
    machine: 2.6 GHz Xeon
    command: make bench ARGS="--hybrid multi30k"
    bleu_signature: tok:none
    columns: [System, Training pairs, Dev BLEU, Test BLEU]
    rows:
    - [Phrases alone, '29,000', 42.26 (42.07 to 42.36), 40.99 (40.88 to 41.09)]
    - [Network alone, '29,000', '43.65', '42.64']
    - ['Hybrid, rescoring', '29,000', 45.61 (45.49 to 45.83), 44.71 (44.51 to 44.83)]
    note: |-
      On test, the hybrid gains 2.1 over the network alone, which is the better of its two parts. The
      network was trained on one thread.
  hybrid/tanaka:
  - title: Tanaka
    machine: 2.6 GHz Xeon
    command: make bench ARGS="--hybrid tanaka"
    bleu_signature: tok:none
    columns: [System, Training pairs, Dev BLEU, Test BLEU]
    rows:
    - [Phrases alone, '50,000', 30.77 (30.44 to 31.17), 29.30 (29.16 to 29.55)]
    - [Network alone, '50,000', '42.34', '41.94']
    - ['Hybrid, rescoring', '50,000', 45.06 (44.60 to 45.36), 42.11 (41.60 to 42.57)]
    note: |-
      On test, the hybrid is level with the network: its lead of 0.2 is within the range of the seeds. The
      network was trained on one thread.
  costs/multi30k:
  - title: Multi30k, beside release 0.1.0
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: null
    columns: [System, 'Test set, s', 'Release, s', Peak MB, 'Release, MB']
    rows:
    - ['`fast`', '1.3', '1.4', '126', '233']
    - ['`balanced`', '2.8', '3.1', '269', '315']
    - ['`best`', '12.5', '72.4', '455', '915']
    - [Network alone, '1.8', '', '184', '']
    - ['`rnn_lm` in search', '6.3', '26.2', '391', '647']
    - ['`rnn_joint` in search', '8.4', '33.7', '440', '736']
    note: |-
      The test set has 12,103 words, and all runs use two threads. The release's presets have other networks. Its `best` was
      given the same encoder-decoder, and its other networks were trained for one epoch and not tuned. `rnn_lm` and `rnn_joint` have
      the same weights in both columns, with today's `precision` and `proposals`, which change their BLEU by less than 0.1.

      A single line takes 0.6 s with `balanced` or `best` at the quickest of five tries, and up to 1.1 s in the machine's slow
      spells. The release's `best` takes 2.8 to 4.2 s.
  presets/multi30k:
  - title: Multi30k
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--presets multi30k"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [System, Dev BLEU, Test BLEU, Words/s]
    rows:
    - ['`fast`', 42.18 (42.06 to 42.28), 41.42 (41.34 to 41.49), '9,310']
    - ['`balanced`', 45.49 (45.40 to 45.59), 45.05 (44.91 to 45.29), '4,320']
    - ['`best`', 47.03 (46.95 to 47.12), 46.09 (46.01 to 46.16), '970']
    - [Network alone, '44.80', '43.89', '6,720']
    note: |-
      The speeds are those of the next table. Each network was trained on one thread, while the other core was busy:
      `seq2seq` in 53 minutes, and `seq2seq_r2l` in 35. Without `seq2seq_r2l`, and with a beam of 60, `best` scored 45.8 with the
      first seed. With two suggestions, `balanced` scores 45.35, and is about as fast as in release 0.1.0.

      R-Drop has not been shown to help. With `consistency: 4`, the network alone had a dev BLEU of 43.0 after 42 of 56 epochs, and was not
      trained further.
  tuning/multi30k:
  - title: Multi30k
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--tuning multi30k"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [Method, Dev BLEU, Test BLEU, Length ratio, Seconds]
    rows:
    - ['`mert`', 42.18 (42.12 to 42.24), 41.05 (41.02 to 41.08), '0.987', '6']
    - ['`pro`', 41.83 (41.74 to 41.90), 41.13 (41.10 to 41.17), '0.990', '6']
    - ['`mira`', 42.18 (42.12 to 42.23), 41.11 (41.05 to 41.20), '0.988', '4']
    - ['`rank`', 41.83 (41.79 to 41.87), 40.89 (40.70 to 41.09), '0.987', '5']
    - ['`mira`, with noise', 42.32 (42.26 to 42.36), 41.20 (41.11 to 41.25), '0.988', '17']
    note: The methods are within 0.3 of each other on the test set.
  tuning/tanaka:
  - title: Tanaka
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--tuning tanaka"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [Method, Dev BLEU, Test BLEU, Length ratio, Seconds]
    rows:
    - ['`mert`', 31.63 (31.52 to 31.77), 29.72 (29.31 to 30.17), '0.977', '3']
    - ['`pro`', 30.97 (30.67 to 31.14), 30.38 (29.99 to 30.62), '0.989', '4']
    - ['`mira`', 30.90 (30.62 to 31.34), 30.60 (30.52 to 30.65), '0.986', '4']
    - ['`rank`', 31.16 (31.10 to 31.23), 30.08 (29.93 to 30.18), '0.996', '4']
    - ['`mira`, with noise', 30.96 (30.82 to 31.16), 30.29 (30.04 to 30.52), '0.981', '10']
    note: MERT has the best dev BLEU, but on this set of 500 lines `mira` does better on the test set.
  combiner/multi30k:
  - title: Multi30k
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench ARGS="--combiner multi30k"
    columns: [Combiner, Networks kept]
    rows:
    - [Neural, '0']
    note: 'The combiner does not help: every model stayed linear, and scored as the linear model does.'
  combiner/tanaka:
  - title: Tanaka
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench ARGS="--combiner tanaka"
    columns: [Combiner, Networks kept]
    rows:
    - [Neural, '0']
    note: 'The combiner does not help: every model stayed linear, and scored as the linear model does.'
  combiner/europarl:
  - title: Europarl
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench ARGS="--combiner europarl"
    bleu_signature: tok:none
    columns: [Combiner, Test BLEU, Networks kept]
    rows:
    - [Linear, 28.37 (28.30 to 28.43), '']
    - [Neural, 28.39 (28.30 to 28.44), '1']
    note: 'The combiner does not help: the difference is within the range of the seeds.'
  variants/multi30k:
  - title: Multi30k
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench ARGS="--variants multi30k"
    bleu_signature: tok:none
    columns: [Network, Held-out gain, Test BLEU, Words/s]
    rows:
    - [None, '', 42.29 (42.26 to 42.33), '4,509']
    - [The defaults, '0.13', 42.36 (42.27 to 42.46), '4,222']
    - ['`sampler: best-rest`', '0.22', 42.35 (42.32 to 42.36), '4,280']
    - ['`sampler: best-worst`', '0.05', 42.40 (42.22 to 42.49), '4,560']
    - ['`layout: grouped`', '0.04', 42.33 (42.25 to 42.38), '3,862']
    - ['`mode: search`', '0.13', 42.38 (42.29 to 42.48), '2,689']
  variants/tanaka:
  - title: Tanaka
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench ARGS="--variants tanaka"
    bleu_signature: tok:none
    columns: [Network, Held-out gain, Test BLEU, Words/s]
    rows:
    - [None, '', 30.35 (30.20 to 30.57), '3,021']
    - [The defaults, '-0.03', 30.32 (30.09 to 30.69), '2,958']
    - ['`sampler: best-rest`', '0.02', 30.31 (30.18 to 30.45), '3,066']
    - ['`sampler: best-worst`', '-0.10', 30.53 (30.27 to 30.74), '2,506']
    - ['`layout: grouped`', '-0.14', 30.30 (30.16 to 30.53), '2,295']
    - ['`mode: search`', '-0.03', 30.27 (30.02 to 30.51), '2,058']
  raw/zh-en:
  - title: Chinese to English
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench ARGS="--raw words sentencepiece"
    bleu_signature: tok:13a
    columns: [Tokeniser, Test BLEU, Test chrF]
    rows:
    - ['`words`', 30.16 (30.01 to 30.38), '52.9']
    - ['`sentencepiece`', 28.94 (28.66 to 29.11), '51.4']
    note: Subwords do not help.
  raw/en-zh:
  - title: English to Chinese
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench ARGS="--raw words sentencepiece"
    bleu_signature: tok:zh
    columns: [Tokeniser, Test BLEU, Test chrF]
    rows:
    - ['`words`', 37.54 (37.39 to 37.83), '31.5']
    - ['`sentencepiece`', 32.64 (32.38 to 32.82), '28.1']
    note: Subwords do not help.
  serving/multi30k:
  - title: Multi30k
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--serving baseline nnjm"
    columns: [Words/s, '`smt decode`', 'Served, 1 to a request', 'Served, 10 to a request', Lines that differ]
    rows:
    - [Baseline, '59,960', '37,128 (62%)', '50,323 (84%)', '0']
    - [With `nnjm`, '9,469', '7,039 (74%)', '7,968 (84%)', '0']
  alignment/hansards:
  - title: Hansards
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--alignment hmm fast_align"
    columns: [Aligner, AER, 'AER, intersection', Seconds, Peak MB]
    rows:
    - ['`hmm`', '5.19', '5.48', '7.2', '408']
    - ['`fast_align`', '14.45', '11.76', '6.4', '386']
  - title: 'Hansards: the neural aligners of release 0.1.0, and the peers'
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench FAST_ALIGN=fast_align/build EFLOMAL=bin/eflomal-align ARGS="--alignment hmm fast_align ffnn rnn"
    columns: [Aligner, AER, 'AER, intersection', Seconds, Peak MB]
    rows:
    - ['`ffnn`', '5.09', '5.25', '365', '956']
    - ['`rnn`', '4.99', '5.08', '551', '1,147']
    - ['fast_align, the program', '', '11.67', '88.5', '173']
    - [eflomal, '', '7.74', '65.6', '223']
    note: The neural aligners lower AER a little.
  alignment/hansards-2000:
  - title: Hansards, first 2,000 pairs
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--alignment hmm fast_align"
    columns: [Aligner, AER, 'AER, intersection', Seconds, Peak MB]
    rows:
    - ['`hmm`', '9.02', '8.94', '0.6', '75']
    - ['`fast_align`', '24.86', '21.16', '0.6', '74']
  - title: 'Hansards, first 2,000 pairs: the neural aligners of release 0.1.0, and the peers'
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench FAST_ALIGN=fast_align/build EFLOMAL=bin/eflomal-align ARGS="--alignment hmm fast_align ffnn rnn"
    columns: [Aligner, AER, 'AER, intersection', Seconds, Peak MB]
    rows:
    - ['`ffnn`', '8.71', '9.14', '20.6', '430']
    - ['`rnn`', '8.75', '8.84', '32.6', '478']
    - ['fast_align, the program', '', '21.01', '0.7', '11']
    - [eflomal, '', '14.79', '3.7', '29']
  alignment-bleu/multi30k:
  - title: Multi30k, with release 0.1.0
    machine: AMD EPYC with AVX-512, 2 cores, no GPU
    command: make bench ARGS="--alignment hmm fast_align ffnn rnn"
    bleu_signature: tok:none
    columns: [Aligner, Test BLEU, Seconds to align, Wrong pairs found]
    rows:
    - ['`hmm`', 40.99 (40.88 to 41.09), '2.4', 100.0%]
    - ['`fast_align`', 40.33 (40.05 to 40.55), '1.9', 99.8%]
    - ['`ffnn`', 40.74 (40.64 to 40.87), '43.7', 99.6%]
    - ['`rnn`', 40.76 (40.67 to 40.84), '86.3', 99.3%]
    note: The neural aligners do not help BLEU. The times were measured without temporary files.
  documents/plurals:
  - title: Russian plural forms
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--documents plurals"
    columns: [244 messages, Right if unchanged, Right by examples, Of the 125 whose plurals differ]
    rows:
    - [one to few, 2%, 30%, 54%]
    - [one to many, 6%, 38%, 55%]
    - [few to one, 2%, 34%, 55%]
    - [few to many, 49%, 79%, 67%]
    - [many to one, 6%, 35%, 56%]
    - [many to few, 49%, 66%, 71%]
  post-editing/post-editing:
  - title: Simulated post-editing
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--memory post-editing --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:2.6.0
    columns: [Test BLEU, Lines, No memory, Memory, Plain switch, '`--learn-from`']
    rows:
    - [Regulations, '3,586', '40.8', '41.7', '48.9', '57.9']
    - ['django CMS, German', '487', '41.3', '41.2', '45.2', '48.4']
    - ['django CMS, Russian', '483', '41.7', '42.0', '45.3', '48.6']
    note: Without learning, the memory does not help on django CMS, which comes from another project than the training catalogues.
  completion/regulations:
  - title: Regulations, en-fr
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--completion regulations"
    columns: ['', Prefixes, Next word right, Punctuation aside, By its first letter, 'Median, ms', '95th percentile, ms']
    rows:
    - [Without learning, '1,977', 52.3%, 54.4%, 68.1%, '8.3', '18.5']
    - [Learning each line, '1,977', 65.9%, 67.8%, 79.5%, '10.4', '23.5']
  confidence/confidence:
  - title: Confidence of lines
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--memory confidence --threads 1"
    columns: [Test set, Lines, Exact, Correlation, Without exact matches, Mean confidence, Mean chrF, Mean error]
    rows:
    - [Regulations, '3,586', 16%, '0.704', '0.654', '0.67', '0.66', '0.11']
    - ['Regulations, learning', '3,586', 20%, '0.661', '0.629', '0.75', '0.76', '0.11']
    - ['django CMS, German', '487', 19%, '0.500', '0.431', '0.68', '0.61', '0.20']
    - ['django CMS, German, learning', '487', 19%, '0.527', '0.523', '0.72', '0.67', '0.19']
    - ['django CMS, Russian', '483', 19%, '0.518', '0.431', '0.65', '0.58', '0.20']
    - ['django CMS, Russian, learning', '483', 19%, '0.449', '0.398', '0.68', '0.66', '0.20']
  confidence/calibration:
  - title: Mean chrF by confidence
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--memory calibration --threads 1"
    columns: [Test set, 0 to 0.4, 0.4 to 0.5, 0.5 to 0.6, 0.6 to 0.7, 0.7 to 0.8, 0.8 to 0.9, 0.9 to 1]
    rows:
    - [Regulations, 0.35 (128), 0.45 (321), 0.55 (934), '0.65 (1,023)', 0.74 (316), 0.80 (244), 0.95 (620)]
    - ['Regulations, learning', 0.40 (65), 0.53 (122), 0.56 (375), 0.65 (791), 0.74 (728), 0.83 (507), 0.94 (998)]
    - ['django CMS, German', 0.38 (30), 0.38 (43), 0.49 (95), 0.59 (104), 0.67 (76), 0.73 (91), 0.91 (48)]
    - ['django CMS, German, learning', 0.41 (26), 0.34 (28), 0.48 (62), 0.62 (83), 0.70 (97), 0.77 (140), 0.90 (51)]
    - ['django CMS, Russian', 0.28 (52), 0.48 (46), 0.49 (89), 0.56 (104), 0.65 (56), 0.75 (90), 0.86 (46)]
    - ['django CMS, Russian, learning', 0.23 (24), 0.51 (43), 0.56 (88), 0.65 (100), 0.73 (74), 0.76 (108), 0.86 (46)]
  word-confidence/words:
  - title: Confidence of words
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--memory words --threads 1"
    columns: [Test set, Words, AUC, Calibration error, Wrong, Doubtful, Doubtful that are wrong, Wrong that are doubtful]
    rows:
    - [Regulations, '72,899', '0.753', '0.025', 34%, 18%, 65%, 35%]
    - ['Regulations, learning', '69,731', '0.753', '0.011', 24%, 9%, 62%, 23%]
    - ['django CMS, German', '2,223', '0.777', '0.057', 47%, 37%, 74%, 58%]
    - ['django CMS, German, learning', '2,183', '0.757', '0.035', 38%, 27%, 66%, 46%]
    - ['django CMS, Russian', '2,116', '0.788', '0.045', 49%, 44%, 73%, 67%]
    - ['django CMS, Russian, learning', '2,071', '0.759', '0.030', 41%, 37%, 64%, 58%]
  messages/case:
  - title: chrF of labels in three styles
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench RELEASE=old/bin/smt ARGS="--text case --threads 1"
    columns: [Catalogue, Labels, Sentence case, Title Case, Capitals]
    rows:
    - ['django CMS, German', '172', '63.9', '63.9', '63.8']
    - ['django CMS, Russian', '172', '58.4', '58.4', '58.4']
    - ['GTK, German', '178', '52.2', '52.2', '52.1']
    - ['GTK, Russian', '210', '51.8', '51.8', '51.8']
  messages/codes:
  - title: Placeholders and accelerators
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench RELEASE=old/bin/smt ARGS="--text codes --threads 1"
    columns: [Catalogue, Messages that keep their placeholders, Their accelerator]
    rows:
    - ['django CMS, German', 46 of 46, 1 of 1]
    - ['django CMS, Russian', 46 of 46, 1 of 1]
    - ['GTK, German', 122 of 122, 207 of 207]
    - ['GTK, Russian', 158 of 158, 192 of 192]
  negations/negations:
  - title: Lost and added negations
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench RELEASE=old/bin/smt ARGS="--text negations --threads 1"
    columns: [Catalogue, Negated, 'Lost, without', 'Lost, with', 'Added, without', 'Added, with']
    rows:
    - ['django CMS, German', '76', '5', '0', '2', '1']
    - ['django CMS, Russian', '77', '0', '0', '3', '2']
    - ['GTK, German', '112', '2', '0', '2', '2']
    - ['GTK, Russian', '225', '19', '0', '4', '3']
  text/bleu:
  - title: Beside the release
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench RELEASE=old/bin/smt ARGS="--text bleu --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:2.6.0
    columns: [Test BLEU, Now, Release 0.1.0, 'Now, with the release''s weights']
    rows:
    - ['Multi30k, de-en', 40.29 (40.06 to 40.70), 40.40 (40.24 to 40.58), 40.41 (40.21 to 40.61)]
    - ['Tatoeba, zh-en', 29.78 (29.65 to 29.85), 30.16 (30.01 to 30.38), 30.25 (30.10 to 30.45)]
    - ['Regulations, en-fr', '41.32', '41.22', '41.30']
    - ['django CMS, en-de', 40.96 (40.68 to 41.35), 39.74 (39.17 to 40.05), 41.10 (40.84 to 41.32)]
    - ['django CMS, en-ru', 41.24 (41.04 to 41.41), 40.76 (40.54 to 41.11), 41.90 (41.53 to 42.14)]
    note: With equal weights, the new text processing loses on no corpus. After its own tuning it gains on django CMS, but is 0.1 lower on Multi30k and 0.4 lower on Tatoeba, where one system's seeds can differ by over 1.
  meaning/meaning:
  - title: BLEU with and without the features
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench RELEASE=old/bin/smt ARGS="--text meaning --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:2.6.0
    columns: [Test BLEU, Neither feature, Both features]
    rows:
    - ['Tatoeba, zh-en', 29.78 (29.31 to 30.69), 29.78 (29.65 to 29.85)]
    - ['django CMS, en-de', 40.91 (40.75 to 41.23), 40.96 (40.68 to 41.35)]
    note: The features do not raise BLEU. Their use is in the previous table.
  text-speed/growth:
  - title: Long lines
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--text growth --threads 1"
    columns: [Microseconds a character, '3,000 characters', '30,000 characters']
    rows:
    - [Sentences, '2.1', '2.2']
    - [Tags and placeholders, '2.4', '2.6']
    - [Unclosed markup, '3.3', '2.1']
    - [Nested ICU, '0.3', '0.4']
    - ['Chinese, Hindi and flags', '2.3', '2.4']
  text-speed/time:
  - title: Preparing and restoring text
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--text time --threads 1"
    columns: [Microseconds a line, Preparing, Search, Restoring, Text's share]
    rows:
    - ['Multi30k, de-en', '41', '851', '22', 7%]
    - ['Tatoeba, zh-en', '28', '794', '19', 6%]
    - ['Regulations, en-fr', '63', '2,394', '34', 4%]
    - ['django CMS, en-de', '36', '255', '24', 19%]
    - ['django CMS, en-ru', '32', '227', '23', 20%]
    note: The share is of all three times together. It is highest for short labels, which need little search.
  recall/recall:
  - title: Segments that come back as stored
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--memory recall --threads 1"
    columns: ['', Segments, With rival translations, Without the memory, With it]
    rows:
    - [German, '11,481', '110', 78.83%, 100.00%]
    - [Russian, '11,417', '119', 80.70%, 100.00%]
    note: Plain lines have no context, and a source with rival translations gives back only one of them. Line by line, 98.8% of the German and 98.4% of the Russian pairs therefore come back with their own translation, and all others with a rival.
  post-editing/general:
  - title: Text that seldom repeats
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--memory general --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [Test BLEU, No memory, Memory]
    rows:
    - [Multi30k, 40.63 (40.42 to 40.82), 40.76 (40.63 to 40.86)]
    - [Europarl, '27.59', '27.59']
  learnt-terms/terms:
  - title: Terms that are used in another sentence
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--memory terms --threads 1"
    columns: [django CMS, 'A new word, once', 'A known word, once', 'A known word, three times']
    rows:
    - [German, 93% of 27, 78% of 27, 75% of 16]
    - [Russian, 96% of 26, 73% of 26, 70% of 10]
  memory-speed/latency:
  - title: A million pairs stored and 50,000 learnt
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--memory latency --threads 1"
    columns: ['', Calls, 'Median, ms', '95th percentile, ms']
    rows:
    - [Opening the model, '3', '4,746.8', '4,999.2']
    - [Look-up for the search, '1,000', '1.8', '3.4']
    - ['`matches`', '1,000', '3.0', '4.5']
    - ['`learn`', '1,000', '4.8', '7.4']
    - ['`forget`', '3', '8,140.6', '10,359.2']
  memory-speed/decoding:
  - title: Decoding
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--memory decoding --threads 1"
    columns: [Words/s, No memory, Memory, Share]
    rows:
    - [Multi30k, '12,099', '11,412', 94%]
    - [Regulations, '7,093', '7,823', 110%]
    - [Europarl, '8,659', '8,344', 96%]
    - [A million stored, '8,659', '8,276', 96%]
    - ['And 50,000 learnt', '8,659', '4,916', 57%]
    note: Regulations gains speed because exact matches are not searched. After 50,000 learnt pairs of the same kind of text, nearly every word has learnt phrases to score. In short trials, sampling and offering fewer of them did not bring the share above 70%.
  busy/multi30k:
  - title: Multi30k, first 2,500 pairs
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--busy nnjm"
    columns: [Started by, 'Idle, examples/s', 'Busy, examples/s', Kept]
    rows:
    - ['`smt train`', '13,556', '8,390', 62%]
    - ['Python, torch imported first', '10,959', '6,620', 60%]
  documents/catalogues:
  - title: An emptied catalogue
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--documents catalogues"
    columns: [django CMS, Exact, Fuzzy, Machine, Failed, '`msgfmt`']
    rows:
    - [German, '93', '87', '307', '0', passes]
    - [Russian, '94', '88', '307', '0', passes]
  documents/speed:
  - title: Speed and memory
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--documents speed"
    columns: [Command, Segments, Segments/s, Of `decode`, 'Peak memory, MB']
    rows:
    - ['`decode`', '10,000', '2,854', 100%, '157']
    - ['`translate`, txt', '10,000', '2,903', 102%, '139']
    - ['`translate`, po', '10,000', '2,281', 80%, '155']
    - ['`decode`', '100,000', '4,011', 100%, '162']
    - ['`translate`, txt', '100,000', '3,293', 82%, '153']
    - ['`translate`, po', '100,000', '2,900', 72%, '177']
  scale/100k:
  - title: Europarl, 100,000 pairs
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench RELEASE=old/bin/smt ARGS="--scale 100k"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: ['', This version, Release 0.1.0]
    rows:
    - ['`--memory`', 2G, 8G]
    - ['Prepare, s', '0.5', '1.0']
    - ['Align, s', '8.0', '23.7']
    - ['Extract, s', '8.1', '15.5']
    - ['LM, s', '0.8', '3.9']
    - ['Meaning, s', '3.3', '']
    - ['Translation memory, s', '2.3', '']
    - ['Tune, s', '16.1', '44.5']
    - ['Test, s', '2.5', '3.5']
    - ['Whole, s', '44', '94']
    - ['Peak memory, MB', '705', '2,318']
    - ['Peak disk, GB', '1.5', '2.5']
    - ['Model, MB', '189', '2,041']
    - [Test BLEU, '27.48', '27.12']
    - ['Test set from a cold disk, s', '2.5', '3.9']
    - [Words/s on one thread, '12,096', '9,702']
  scale/1m:
  - title: Europarl, 1,000,000 pairs
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench RELEASE=old/bin/smt ARGS="--scale 1m"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: ['', This version, Release 0.1.0]
    rows:
    - ['`--memory`', 2G, 8G]
    - ['Prepare, s', '5.5', '10.8']
    - ['Align, s', '74.9', '234.1']
    - ['Extract, s', '104.7', '164.6']
    - ['LM, s', '5.1', '30.0']
    - ['Meaning, s', '30.5', '']
    - ['Translation memory, s', '28.1', '']
    - ['Tune, s', '30.8', '109.0']
    - ['Test, s', '3.9', '8.1']
    - ['Whole, s', '296', '567']
    - ['Peak memory, MB', '1,677', '5,975']
    - ['Peak disk, GB', '17.4', '24.0']
    - ['Model, MB', '1,661', '17,394']
    - [Test BLEU, '32.15', '32.08']
    - ['Test set from a cold disk, s', '5.6', '19.5']
    - [Words/s on one thread, '8,170', '4,770']
    note: 'The cold runs were timed later than the rest, on the same two models. They varied widely: from 4.0 to 6.2 s, and from 13.9 to 26.2 s.'
  lm/europarl:
  - title: Europarl
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench MOSES=mosesdecoder ARGS="--lm europarl"
    columns: [Tool, To an ARPA file, To a binary model]
    rows:
    - ['`smt train lm`', '2.5 s, 241 MB', '1.3 s, 255 MB']
    - ['lmplz, build_binary', '4.4 s, 486 MB', '7.1 s, 486 MB']
  pretrained/django-cms:
  - title: django CMS, en-de
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--pretrained django-cms --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:2.6.0
    columns: ['', Dev BLEU, Test BLEU, Test chrF]
    rows:
    - [Without `pretrained`, '42.36', '41.35', '58.49']
    - [t5-small alone, '', '38.81', '57.72']
    - [With t5-small, '49.30', '47.54', '62.83']
    - ['With t5-small, fine-tuned', '52.18', '47.76', '64.44']
    note: Fine-tuning gains much on the dev set, which comes from the training catalogues, but little BLEU on another project's catalogue. The systems were tuned and tested with an earlier forced search, which lost some long suggestions. Without being tuned again, the system with t5-small now scores 47.34.
  pretrained/regulations:
  - title: Regulations, first 2,000 pairs
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--pretrained regulations --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:2.6.0
    columns: ['', Dev BLEU, Test BLEU, Test chrF]
    rows:
    - [Without `pretrained`, '22.55', '22.19', '46.09']
    - [t5-small alone, '', '37.52', '61.03']
    - [With t5-small, '40.13', '36.55', '58.61']
    note: With so small a corpus, in a domain that t5-small already knows, the network alone does slightly better.
  pretrained-use/guarantees:
  - title: What survives
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--pretrained guarantees --threads 1"
    columns: [Lines that keep all their, Placeholders and tags, Forced terms]
    rows:
    - [t5-small alone, 24 of 47, '']
    - [Together, 47 of 47, 145 of 145]
  pretrained-use/speed:
  - title: Translating the catalogue
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--pretrained speed"
    columns: ['', Seconds, Peak MB]
    rows:
    - [Rescoring with t5-small, '48', '1,616']
  causal-lm/multi30k:
  - title: Multi30k as raw text, de-en
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--pretrained multi30k --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:2.6.0
    columns: ['', Dev BLEU, Test BLEU, Test chrF]
    rows:
    - [Without `pretrained`, '41.56', '40.85', '61.41']
    - [With distilgpt2, '42.62', '41.66', '61.77']
    note: The gain is significant in a paired bootstrap (p = 0.004), but one seed cannot settle a gain under 1.
  encoder/xl-wa:
  - title: XL-WA
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--pretrained xl-wa --threads 1"
    columns: [Test AER, Portuguese, Bulgarian, Estonian, Slovene, Mean, CPU seconds for a language]
    rows:
    - ['`hmm`', '16.64', '20.16', '27.02', '23.54', '21.84', '1']
    - ['`encoder`', '11.25', '11.07', '13.97', '14.44', '12.68', '35']
    - ['`encoder`, fine-tuned on 500 pairs', '11.07', '11.02', '13.93', '14.66', '12.67', '66']
    note: Fine-tuning does not help LaBSE here.
  encoder/hansards:
  - title: Hansards
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--pretrained hansards --threads 1"
    columns: ['', AER, CPU seconds to train, 'To load, and align 447 pairs']
    rows:
    - ['`hmm`', '5.19', '8', '1']
    - ['`encoder`', '2.85', '21', '13']
  encoder-bleu/mafand-zu:
  - title: MAFAND, en-zu
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--pretrained mafand-zu --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:2.6.0
    columns: [Aligner, Test BLEU, Test chrF, CPU seconds to align]
    rows:
    - ['`hmm`', 14.54 (14.53 to 14.55), 47.39 (47.38 to 47.41), '2']
    - ['`encoder`', 14.62 (14.55 to 14.73), 48.00 (47.96 to 48.06), '116']
    note: BLEU does not change beyond the range of the seeds, and chrF rises a little.
  misaligned/misaligned:
  - title: Pairs that `smt misaligned` lists
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--pretrained misaligned --threads 1"
    columns: ['', Pairs, Of the wrong pairs, Of the right pairs]
    rows:
    - ['django CMS, en-de', '487', 70.8%, 1.2%]
    - ['Regulations, en-fr', '500', 89.9%, 3.6%]
  preordering/tanaka:
  - title: Tanaka
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--preordering tanaka"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [System, Kendall's tau, Dev BLEU, Test BLEU, Tokens/s]
    rows:
    - [Baseline, '0.43', 31.61 (31.48 to 31.71), 33.98 (33.63 to 34.21), '13,220']
    - ['Baseline, `distortion_limit: 20`', '0.43', 37.75 (37.62 to 37.92), 37.93 (37.90 to 37.95), '11,244']
    - ['The best order only, with the same weights', '0.81', '', 38.55 (38.25 to 38.86), '22,966']
    - ['`preordering: true`', '0.81', 40.21 (39.90 to 40.39), 40.06 (39.82 to 40.24), '11,762']
    - [Ceiling, '', 45.52 (45.35 to 45.65), 44.55 (44.02 to 44.98), '']
  preordering/multi30k:
  - title: Multi30k
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--preordering multi30k"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [System, Kendall's tau, Dev BLEU, Test BLEU, Tokens/s]
    rows:
    - [Baseline, '0.91', 42.18 (42.06 to 42.28), 41.42 (41.34 to 41.49), '17,028']
    - ['The best order only, with the same weights', '0.94', '', 42.16 (42.06 to 42.32), '25,751']
    - ['`preordering: true`', '0.94', 43.34 (43.28 to 43.42), 42.43 (42.31 to 42.61), '13,227']
  preordering/tatoeba-zh:
  - title: Tatoeba, Chinese
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--preordering tatoeba-zh"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:2.6.0
    columns: [System, Kendall's tau, Dev BLEU, Test BLEU, Tokens/s]
    rows:
    - [Baseline, '0.77', 30.74 (30.67 to 30.82), 29.92 (29.60 to 30.21), '15,792']
    - ['The best order only, with the same weights', '0.88', '', 32.71 (32.56 to 32.84), '18,589']
    - ['`preordering: true`', '0.88', 33.34 (33.28 to 33.38), 33.90 (33.78 to 33.98), '13,134']
  normaliser/histnorm:
  - title: Historical German and Slovene
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench ARGS="--normaliser histnorm --threads 1"
    columns: [Language, Look-up alone, Accuracy, Seen, Unseen, CER, As running text, CPU seconds]
    rows:
    - [German, '82.18', '89.78', '93.76', '68.18', '3.27', '90.70', '36']
    - [Slovene, '81.73', '94.37', '97.21', '82.59', '2.85', '94.64', '42']
  chart/tanaka:
  - title: Tanaka
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench ARGS="--chart tanaka --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [Search, Networks, Dev BLEU, Test BLEU, Words/s]
    rows:
    - [Stack, '', 31.32 (31.19 to 31.47), 29.71 (29.58 to 29.87), '12,209']
    - [Stack, '`brae_brief`, `rae_reordering_brief`', 31.85 (31.62 to 31.98), 29.71 (29.22 to 30.14), '5,298']
    - ['Stack, `distortion_limit: 20`', '', 37.27 (37.19 to 37.32), 36.55 (36.45 to 36.66), '11,725']
    - [Chart, '', 35.85 (35.70 to 36.05), 35.14 (35.05 to 35.24), '3,556']
    - [Chart, '`brae_brief`, `rae_reordering_brief`', 37.19 (37.00 to 37.55), 35.39 (35.30 to 35.49), '805']
    - [Chart, '`recursive`', 37.06 (36.63 to 37.72), 35.45 (34.97 to 36.05), '1,081']
    note: |-
      The chart gains 5.4 BLEU over the default stack search, and 5.7 with `recursive`. The gain comes from
      allowing long moves, not from the trees: the stack search with `distortion_limit: 20` gains 6.8 on these
      short sentences, and is three times as fast as the chart.

      The networks add 1.2 to 1.3 to the chart on dev, but only 0.3 on test, which is within the noise. What they
      add on test is length: the plain chart writes 0.95 words for each word of the references, and 0.98 with
      networks. `recursive` is its default variant, `r2nn`. The other variant, and `maxent_reordering` in a chart,
      have no measured row.

      `brae` with `rae_reordering` does not help the stack search. The three seeds change test BLEU by +0.6, -0.7
      and +0.1, while each gains on dev. A paired bootstrap over the 500 test lines gives such a change a standard
      error of 0.65, so a loss of half a point in one run is noise. The default limit also leaves a reordering
      model little to choose from: forced decoding reaches 189 of the 500 dev references with it, and 265 with a
      limit of 20.
  lengths/tanaka:
  - title: Tanaka
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench ARGS="--lengths tanaka"
    columns: [Words in a line, Words/s]
    rows:
    - ['20', '3,071']
    - ['100', '1,103']
    - ['1,000', '781']
    - ['10,000', '1,698']
    note: |-
      A word costs more as lines outgrow the `span_limit` of 20, and the cost then levels off. The longest line is
      faster because its [beam narrows](chart.md#settings).
  pivot/pivot:
  - title: Multi30k, de-fr through en
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench ARGS="--sources pivot --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [System, Test BLEU]
    rows:
    - ['1,000 direct pairs alone', '24.02']
    - [The two systems in a row, '37.35']
    - ['`smt pivot`', '38.64']
    - ['`smt pivot --direct`', '38.78']
    - ['`smt pivot`, then tuned', 38.64 (38.51 to 38.79)]
    - ['`smt pivot --direct`, then tuned', 38.84 (38.75 to 38.90)]
  domains/domains:
  - title: Multi30k fr-en, 3,000 pairs, with Europarl
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench ARGS="--sources domains --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [Training data, Test BLEU]
    rows:
    - [The captions alone, 41.66 (41.58 to 41.71)]
    - [Both corpora alike, 41.16 (41.06 to 41.23)]
    - ['`weight: 0.1` for Europarl', 42.15 (42.13 to 42.18)]
    - ['`domain` for the captions', 41.89 (41.69 to 42.06)]
  small-tuning/tuning:
  - title: Multi30k, 200 dev lines
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench RELEASE=old/bin/smt ARGS="--small tuning"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [Weights, Test BLEU, Length ratio]
    rows:
    - [Untuned, '40.36', '0.998']
    - ['Five seeds, on the first 200 lines', 40.98 (40.98 to 40.98), '1.001']
    - [Five different sets of 200 lines, 40.70 (40.21 to 41.19), '0.989']
    - ['The first 200 lines, for chrF', '40.15', '1.039']
  units/tanaka:
  - title: Tanaka
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench ARGS="--units tanaka --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [Search, Networks, Dev BLEU, Test BLEU, Words/s]
    rows:
    - [Stack, '', 31.32 (31.19 to 31.47), 29.71 (29.58 to 29.87), '20,755']
    - [Stack, '`mtu_rnn_brief`', 32.21 (32.11 to 32.29), 29.91 (29.61 to 30.46), '1,900']
    note: |-
      This small network gains 0.9 BLEU on dev but only 0.2 on test, which is within the range of the seeds. It
      does not clearly help here, and the search takes ten times as long.
  inference/multi30k:
  - title: The network of the presets alone, with a beam of 5
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: null
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [Runtime, Test BLEU, 'Words/s, one thread', 'Words/s, two threads']
    rows:
    - ['`precision: int8`', '43.89', '7,710', '11,684']
    - ['`precision: float32`', '43.86', '4,318', '8,339']
    - ['CTranslate2 4.9.5, int8', '43.33', '5,558', '7,845']
    note: The weights are the same, loading is excluded, and each speed is the better of two runs.
  - title: Products of matrices, in billions of operations a second
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: null
    columns: [Rows × inputs × outputs, hybrid-smt, ONNX Runtime 1.32, oneDNN]
    rows:
    - [5 × 192 × 384, '343', '71', '28']
    - [256 × 192 × 192, '496', '388', '358']
    - ['256 × 192 × 3,313', '634', '550', '674']
    - ['512 × 256 × 1,024', '679', '566', '719']
    note: |-
      The libraries are level with the toolkit's kernels on large products, and far slower on the few rows of a single sentence.
      CTranslate2 has no state that a search can hold, and it and ONNX Runtime would each add about 80 MB to the installation.
  small-corpus/en-zu:
  - title: English to Zulu
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench RELEASE=old/bin/smt ARGS="--small en-zu"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:2.6.0
    columns: [System, chrF, 'chrF, new lines', BLEU, Length ratio, Unknown words left]
    rows:
    - ['Release 0.1.0, words, 8 rounds', '48.35', '42.22', '11.95', '1.26', '889']
    - ['Release 0.1.0, 1,000 subwords, 8 rounds', '44.50', '40.23', '7.07', '1.32', '67']
    - ['The recipe, which chose `words`', '49.09', '42.66', '14.22', '1.10', '304']
    - ['Its candidate `words`, with guessing turned off', '48.47', '41.60', '14.67', '1.09', '888']
  small-corpus/zu-en:
  - title: Zulu to English
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench RELEASE=old/bin/smt ARGS="--small zu-en"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:2.6.0
    columns: [System, chrF, 'chrF, new lines', BLEU, Length ratio, Unknown words left]
    rows:
    - ['Release 0.1.0, words, 8 rounds', '41.35', '40.41', '19.38', '1.05', '4,239']
    - ['Release 0.1.0, 3,000 subwords, 4 rounds', '44.62', '43.78', '16.50', '1.22', '9']
    - ['The recipe, which chose `subwords-3000-words`', '46.22', '45.31', '23.21', '1.04', '96']
    - [Its candidate `words`, '45.79', '44.87', '23.56', '1.01', '415']
    - ['Its candidate `words`, with guessing turned off', '41.41', '40.44', '20.62', '0.98', '4,239']
  preordered-hybrid/tanaka:
  - title: Tanaka
    machine: AMD EPYC with AVX-512, 2 cores, 24 GB of memory, no GPU
    command: make bench ARGS="--preordered tanaka"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [System, Dev BLEU, Test BLEU]
    rows:
    - [Network alone, '41.68', '39.51']
    - [Hybrid, 44.16 (43.85 to 44.62), 42.92 (42.80 to 43.15)]
    - ['Hybrid, `preordering: true`', 45.30 (45.19 to 45.38), 43.71 (43.36 to 44.12)]
    note: |-
      The network was trained for 16 epochs, which is about half the default. Preordering adds 0.8 BLEU to the hybrid. Both hybrids
      lead the network on test by at least as much as on dev, although they are tuned on only 500 lines.
  topics/regulations:
  - title: Regulations, en-fr
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench ARGS="--topics regulations --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:2.6.0
    columns: [System, Dev BLEU, Test BLEU]
    rows:
    - [Baseline, 38.56 (38.37 to 38.91), 36.97 (36.79 to 37.09)]
    - ['`topic`', 38.65 (38.48 to 38.87), 37.22 (37.20 to 37.25)]
    note: |-
      `topic` gains 0.25 BLEU on test and 0.1 on dev. Its system also has four more rounds of tuning than the
      baseline, so a gain this small does not show that topics help.
  taught/de-en:
  - title: Multi30k, first 3,000 pairs, de-en
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench RELEASE=old/bin/smt ARGS="--teaching de-en --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [System, Dev BLEU, Test BLEU]
    rows:
    - ['The network of release 0.1.0, alone', '25.33', '26.76']
    - ['The preset''s first network, alone', '32.41', '33.32']
    - [The phrases alone, '31.21', '33.05']
    - [The hybrid, '34.12', '35.14']
  taught/fr-en:
  - title: Multi30k, first 3,000 pairs, fr-en
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench RELEASE=old/bin/smt ARGS="--teaching fr-en --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [System, Dev BLEU, Test BLEU]
    rows:
    - ['The network of release 0.1.0, alone', '32.48', '33.65']
    - ['The preset''s first network, alone', '42.03', '42.81']
    - [The phrases alone, '40.94', '41.53']
    - [The hybrid, '44.15', '44.68']
  teaching/methods:
  - title: Multi30k, first 3,000 pairs
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench ARGS="--teaching methods --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: ['Method, alone', Dev BLEU, Test BLEU, 'Training, s', Words/s, Test BLEU of the recipe without it]
    rows:
    - [No method, '24.18', '25.31', '55', '7,519', '']
    - [All those of the recipe, '29.19', '30.73', '171', '1,616', '']
    - ['`guidance`', '25.10', '26.94', '65', '3,346', '30.53']
    - ['`coverage`', '24.65', '26.21', '62', '3,270', '30.61']
    - ['`position_bias`', '24.63', '25.89', '69', '4,858', '']
    - ['`fertility`', '24.18', '24.52', '69', '3,787', '']
    - ['`agreement`', '21.84', '23.93', '118', '4,446', '']
    - ['`lexicon`', '25.18', '25.59', '88', '2,773', '30.64']
    - ['`recommendations`', '24.48', '26.10', '71', '2,922', '29.70']
    - ['`rare_words`', '25.72', '27.50', '67', '2,525', '30.44']
    - ['`sampled_softmax: 256`', '24.26', '25.49', '57', '5,757', '']
    - ['`pretranslation`', '26.34', '28.56', '87', '2,780', '']
    - ['`memory_match`', '24.12', '25.57', '85', '2,094', '']
    - ['`system_combination`', '25.92', '26.75', '150', '1,759', '']
    - ['`phrase_pairs`', '25.38', '26.14', '58', '6,019', '']
    - ['`swaps: 1`', '27.99', '28.77', '96', '8,570', '27.95']
    - ['`minimum_risk: bleu`', '23.61', '25.65', '112', '5,222', '']
    - ['`posterior_regularisation`', '22.13', '24.72', '113', '5,324', '']
    - ['`architecture: convolutional`', '26.04', '28.06', '66', '4,884', '']
  further-text/further-text:
  - title: Multi30k, first 3,000 pairs
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench ARGS="--teaching further-text --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [Further text, Dev BLEU, Test BLEU, 'Training, s', Words/s]
    rows:
    - [None, '24.18', '25.31', '55', '7,519']
    - ['`back_translation`', '28.59', '30.62', '97', '6,714']
    - ['The same, with `tag`', '28.19', '30.70', '90', '7,498']
    - ['The same, with `rounds: 2`', '28.62', '30.56', '95', '11,197']
    - ['`self_training`', '27.93', '29.99', '70', '10,408']
    - ['`shallow_fusion: 0.1`', '24.18', '26.18', '59', '4,516']
    - ['`deep_fusion`', '22.29', '24.55', '72', '2,713']
    - ['`reconstruction`', '25.78', '27.72', '116', '6,913']
    - ['`other_languages`', '25.15', '26.84', '70', '9,617']
    - ['`parent`', '24.86', '27.84', '46', '8,931']
  pivot-teaching/teaching:
  - title: Multi30k, 3,000 de-en pairs
    machine: AMD EPYC with AVX-512, 1 core, 24 GB of memory, no GPU
    command: make bench ARGS="--sources teaching --threads 1"
    bleu_signature: nrefs:1|case:mixed|eff:no|tok:none|smooth:exp|version:2.6.0
    columns: [System, Test BLEU]
    rows:
    - [The two systems in a row, '31.74']
    - ['`smt pivot`', '32.58']
    - ['`smt pivot --teach`', '25.71']
    - ['`smt pivot`, then tuned', '32.66']
    - ['`smt pivot --teach`, then tuned', '33.29']
    - [The taught network alone, '23.85']
