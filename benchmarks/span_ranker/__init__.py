"""The experiments of Gao and Yuan (2019), and further span ranker experiments: python -m benchmarks.span_ranker"""
