"""Screening of new species with the final models. screening.js applies the same rule."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from woodcast.invasion.config import DecisionSettings
from woodcast.invasion.evaluation.annotations import describe_unusual_answers, list_contributions
from woodcast.invasion.evaluation.decision_rules import apply_rules, get_final_thresholds, select_rule
from woodcast.invasion.evaluation.known_plants import KnownPlants
from woodcast.invasion.evaluation.lookup import Tables, select_rows
from woodcast.invasion.models.collection import CrossValidatedModels, ModelCollection
from woodcast.invasion.models.decisions import ACCEPT, FURTHER_ANALYSIS, REJECT, Thresholds
from woodcast.invasion.models.forest.model import NODE_ARRAYS
from woodcast.invasion.models.g_values import assign_g_values
from woodcast.invasion.models.interface import FINAL_FOLD
from woodcast.invasion.models.keys.model import QuestionModel
from woodcast.invasion.models.registry import FOREST, FOREST_WITHOUT_HISTORY, MODELS
from woodcast.invasion.preprocessing.dataset import REGIONS_COLUMN, ROLE_COLUMN, SpeciesDataset
from woodcast.invasion.preprocessing.plausibility import Domain, fit_domains, list_other_unit_columns
from woodcast.invasion.preprocessing.traits import G_VALUE, RECORD_COUNT

_SHARE_COLUMNS = ["naturalized_share", "naturalized_share_low", "naturalized_share_high"]


@dataclass(frozen=True)
class ScreeningModel:
    """Everything that a decision on a new species depends on. `tables` are those of `judge_models`."""

    dataset: SpeciesDataset
    fit: CrossValidatedModels
    tables: Tables
    settings: DecisionSettings

    @property
    def models(self) -> ModelCollection:
        return self.fit.models

    @property
    def key_names(self) -> list[str]:
        """The models that consist of questions. Their rejection of an accepted plant raises a flag."""
        return [
            name for name in MODELS if name in self.models and isinstance(self.models[name], QuestionModel)
        ]

    @property
    def important_predictors(self) -> list[str]:
        return self.tables["importance"].query("important")["predictor"].tolist()

    @property
    def decision_outcomes(self) -> pd.DataFrame:
        return select_rows(self.tables["decision_outcomes"], validation="cv")

    @cached_property
    def domains(self) -> dict[str, Domain]:
        return fit_domains(self.dataset.training, self.dataset.design.predictors)

    @cached_property
    def known_plants(self) -> KnownPlants:
        decisions = select_rows(self.tables["decisions"], model=FOREST.name, rule=self.settings.rule)
        return KnownPlants.from_decisions(decisions)

    @cached_property
    def identifier(self) -> str:
        """A hash of the forest, its rule and its thresholds."""
        forest, settings = self.models.forest, self.settings
        rule = [settings.rule, settings.min_answered, *self.get_thresholds(FOREST.name)]
        digest = hashlib.sha256(json.dumps([forest.build_header(), rule]).encode())
        for name in NODE_ARRAYS:
            digest.update(getattr(forest, name).tobytes())
        return "m" + digest.hexdigest()[:11]  # the letter stops a spreadsheet from parsing it as a number

    def get_thresholds(self, model_name: str) -> Thresholds:
        return get_final_thresholds(self.tables["thresholds"], model_name, self.settings.rule)

    def _apply_final_rules(self, predictions: pd.DataFrame) -> pd.DataFrame:
        thresholds = select_rule(self.tables["thresholds"], self.settings.rule)
        return apply_rules(predictions.assign(fold=FINAL_FOLD), thresholds, self.settings.min_answered)

    def get_held_out_decisions(self, model_name: str) -> pd.DataFrame:
        """Return the final thresholds' decisions on the held-out predictions, by training species."""
        predictions = select_rows(self.fit.predictions, model=model_name, is_out_of_bag=False)
        return self._apply_final_rules(predictions[predictions["fold"] != FINAL_FOLD]).set_index("species")

    def _find_impossible_answers(self, plants: pd.DataFrame) -> pd.DataFrame:
        """Return a (plant, trait) mask. A candidates' column in another unit is impossible as a whole."""
        masks = {name: domain.find_impossible(plants[name]) for name, domain in self.domains.items()}
        is_candidate = plants[ROLE_COLUMN] == "candidate"
        for name in list_other_unit_columns(plants[is_candidate], self.domains):
            masks[name] |= is_candidate & plants[name].notna()
        return pd.DataFrame(masks, index=plants.index, dtype=bool)

    def _predict(self, plants: pd.DataFrame, training_names: pd.Series) -> dict[str, pd.DataFrame]:
        """Return each model's rows. A forest has memorized its training species, so those are held out.

        It accepts one of them only if it also accepts the answers that were given.
        """
        decisions, rows_by_model = self._apply_final_rules(self.models.predict(plants)), {}
        for name in filter(self.models.__contains__, MODELS):
            rows = rows_by_model[name] = select_rows(decisions, model=name).reset_index(drop=True)
            if MODELS[name].is_forest:
                held_out = self.get_held_out_decisions(name).reindex(training_names).set_axis(rows.index)
                is_unconfirmed = (held_out["decision"] == ACCEPT) & (rows["decision"] != ACCEPT)
                rows["decision"] = (
                    held_out["decision"].mask(is_unconfirmed, FURTHER_ANALYSIS).fillna(rows["decision"])
                )
                rows["probability"] = held_out["probability"].fillna(rows["probability"])
        return rows_by_model

    def screen(self, plants: pd.DataFrame) -> pd.DataFrame:
        """Return a row per species, by descending probability, with each model's decision and annotations."""
        forest = self.models.forest
        given = assign_g_values(plants.reset_index(drop=True), forest.region_shares)
        is_impossible = self._find_impossible_answers(given)
        plants = given.copy()
        for name, mask in is_impossible.items():
            plants[name] = plants[name].mask(mask)
        known = pd.DataFrame(
            map(self.known_plants.find_plant, plants["species"]), columns=["naturalized", "name"]
        )
        rows = self._predict(plants, known["name"])
        conditions = pd.DataFrame(
            {
                "too little information": rows[FOREST.name]["answered_share"] < self.settings.min_answered,
                "impossible answer or wrong unit": is_impossible.any(axis=1),
                "recorded as naturalized in this study": known["naturalized"].astype(bool),
                "no record from other regions": plants.filter([RECORD_COUNT]).isna().any(axis=1),
            }
        )
        has_too_few_answers, has_impossible_answer, is_naturalizer, has_no_record = conditions.to_numpy().T

        table = plants[["species"]].assign(
            probability=rows[FOREST.name]["probability"],
            decision=FURTHER_ANALYSIS,
            source=np.where(plants[ROLE_COLUMN] == "candidate", "candidate", "uncertain status"),
        )
        for name, model_rows in rows.items():
            cannot_accept = has_too_few_answers | is_naturalizer
            cannot_accept |= has_no_record & (name != FOREST_WITHOUT_HISTORY.name)
            is_withheld = has_impossible_answer | (cannot_accept & (model_rows["decision"] == ACCEPT))
            table[name] = model_rows["decision"].mask(is_withheld, FURTHER_ANALYSIS)
        table["decision"] = table[FOREST.name] = table[FOREST.name].mask(
            has_too_few_answers, FURTHER_ANALYSIS
        )
        table["risk_rank"] = table["probability"].rank(ascending=False, method="min").astype(int)
        table = table.join(self.decision_outcomes.set_index("decision")[_SHARE_COLUMNS], on="decision")
        if FOREST_WITHOUT_HISTORY.name in rows:
            table["probability_without_history"] = rows[FOREST_WITHOUT_HISTORY.name]["probability"]
        table = table.join(given.filter([G_VALUE, RECORD_COUNT]).filter(self.dataset.design.predictors))
        table["answered"] = rows[FOREST.name]["answered_share"]
        table = table.join(self._annotate(given, plants, is_impossible, known["name"].notna()))
        table["flags"] = self._list_flags(table, conditions, known["name"], plants[REGIONS_COLUMN])
        table["model_id"] = self.identifier
        return table.sort_values("risk_rank", kind="stable", ignore_index=True)

    def _annotate(
        self, given: pd.DataFrame, plants: pd.DataFrame, is_impossible: pd.DataFrame, is_training: pd.Series
    ) -> pd.DataFrame:
        """`plants` is `given` without impossible answers. The final forest cannot explain a held-out vote."""
        forest, terms = self.models.forest, self.models.forest.encoder.terms
        contributions = forest.compute_contributions(
            forest.encode(plants), smoothed=self.settings.rule == "tuned"
        )
        contributions *= np.outer(~is_training, np.isin(forest.encoder.names, self.important_predictors))
        rows = [
            [
                list_contributions(plant, terms, contributions[index], sign=1),
                list_contributions(plant, terms, contributions[index], sign=-1),
                [term.name for term in terms if pd.isna(plant[term.name])],
                describe_unusual_answers(
                    plant, terms, is_impossible.columns[is_impossible.to_numpy()[index]]
                ),
            ]
            for index, plant in enumerate(given.to_dict("records"))
        ]
        return pd.DataFrame(rows, columns=["raised_by", "lowered_by", "missing", "out_of_range"]).map(
            "; ".join
        )

    def _list_flags(
        self, table: pd.DataFrame, conditions: pd.DataFrame, training_names: pd.Series, regions: pd.Series
    ) -> list[str]:
        flags, region_shares, key_names = [], self.models.forest.region_shares, self.key_names
        for row, row_conditions, training_name, native_regions in zip(
            table.to_dict("records"), conditions.to_dict("records"), training_names, regions, strict=True
        ):
            unseen_regions = [region for region in native_regions if region not in region_shares]
            dissenters = [name for name in key_names if (row["decision"], row[name]) == (ACCEPT, REJECT)]
            row_conditions |= {
                f"accept contradicted by: {', '.join(dissenters)}": dissenters,
                f"training species {training_name}: held-out probability": pd.notna(training_name),
                "missing answers": row["missing"],
                "answers out of range": row["out_of_range"],
                f"regions without data: {', '.join(unseen_regions)}": unseen_regions,
            }
            flags.append("; ".join(flag for flag, condition in row_conditions.items() if condition))
        return flags
