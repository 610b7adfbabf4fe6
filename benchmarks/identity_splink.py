"""Splink on the fields that Epigraph gets: rows as JSON in, each row's cluster out.

Run by benchmarks.identity, with an interpreter that has Splink 5 and pandas.
"""

import json
import logging
import sys

import pandas
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

THRESHOLD = 0.9


def main() -> None:
    rows = pandas.DataFrame(json.load(sys.stdin)).dropna(axis="columns", how="all")
    fields = list(rows.columns)
    rows["unique_id"] = range(len(rows))
    comparisons = [
        compare.NameComparison("given"),
        compare.NameComparison("surname"),
        compare.DateOfBirthComparison("born", input_is_string=True),
        compare.LevenshteinAtThresholds("home", [1, 2]).configure(term_frequency_adjustments=True),
        *([compare.EmailComparison("email")] if "email" in fields else []),
    ]
    settings = SettingsCreator(
        link_type="dedupe_only",
        comparisons=comparisons,
        blocking_rules_to_generate_predictions=[block_on(field) for field in fields],
    )
    linker = Linker(DuckDBAPI().register(rows), settings, log_level=logging.ERROR)
    sure = [block_on("given", "surname", "born"), block_on("surname", "born", "home")]
    linker.training.estimate_probability_two_random_records_match(sure, recall=0.6)
    linker.training.estimate_u_using_random_sampling(max_pairs=2e6, seed=1)
    for rule in (block_on("born"), block_on("given", "surname")):
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    pairs = linker.inference.predict(threshold_match_probability=THRESHOLD)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, THRESHOLD)
    labels = clusters.as_pandas_dataframe().sort_values("unique_id")["cluster_id"]
    print(json.dumps(labels.tolist()))


if __name__ == "__main__":
    main()
