"""Why the index differs from nominal CPUE: what each term does to it."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from fishgrounds.geo.sphere import Floats
from fishgrounds.index.design import Design
from fishgrounds.index.laplace import Posterior, find_posterior
from fishgrounds.index.mesh import Mesh
from fishgrounds.index.prior import Parameters
from fishgrounds.index.sample import Sample
from fishgrounds.index.terms import Term, indicators
from fishgrounds.index.totals import INTERVAL_SDS, sum_density

# The steps besides those of the terms
PERIODS_ALONE = "time alone"
LASTING_FIELD = "lasting field"
CHANGING_FIELDS = "changing fields"

_ABSENT_SD = 0.003  # a field that varies so little is as good as absent


@dataclass(frozen=True)
class Influence:
    """The parts of a coefficient-distribution-influence plot (Bentley and others 2012)."""

    term: Term
    effects: pl.DataFrame
    """`level, value, records, effect, lower, upper` for each category, or each stretch of a curve.

    `value` is the mean of the stretch. An effect multiplies CPUE, and is 1 for the mean record.
    """
    counts: Floats
    """The records of each period, by row of `effects`."""
    by_period: Floats
    """How many times higher the term alone made each period's CPUE."""


def influence_of(term: Term, sample: Sample, posterior: Posterior) -> Influence:
    values = sample.rows[term.name]
    place = posterior.design.place_of(term)
    coefficients = posterior.mode.coefficients[place]
    covariance = posterior.hessian.coefficient_covariance[place, place]
    basis = term.basis(values)
    overall = basis.mean(axis=0)

    groups = term.groups(values)
    group = groups["number"].rank("dense").to_numpy() - 1
    members = indicators(group, group.max() + 1)
    group_bases = _mean_rows(members, basis)
    log_effect = group_bases @ coefficients - overall @ coefficients
    own_variance = (group_bases * (group_bases @ covariance)).sum(axis=1)
    with_overall = covariance @ overall
    variance = own_variance - 2 * group_bases @ with_overall + overall @ with_overall
    margin = INTERVAL_SDS * np.sqrt(np.maximum(variance, 0))

    described = groups.group_by("number").agg(pl.first("level"), pl.mean("value"), records=pl.len())
    effects = described.sort("number").drop("number")
    effects = effects.with_columns(
        effect=np.exp(log_effect),
        lower=np.exp(log_effect - margin),
        upper=np.exp(log_effect + margin),
    )
    counts = (_period_members(sample).T @ members).toarray()
    return Influence(term, effects, counts, _influence(basis @ coefficients, sample))


def influence_of_place(sample: Sample, mesh: Mesh, posterior: Posterior) -> Floats:
    """How many times better than usual the ground was that each period fished."""
    lasting_field, _trend = posterior.mode.shared
    return _influence(mesh.to_records @ lasting_field, sample)


def index_by_step(
    sample: Sample, mesh: Mesh, cells: list[pl.DataFrame], whole: Posterior
) -> dict[str, Floats]:
    """The index as each term is added, short of the changing fields that make the model whole.

    Each step estimates its effects anew, with the parameters of the whole model.
    """
    flat = Mesh.flat(len(sample.rows), len(cells[0]))
    lasting_only = replace(whole.parameters, trend_sd=_ABSENT_SD, departure_sd=_ABSENT_SD)
    no_fields = replace(lasting_only, lasting_sd=_ABSENT_SD)

    def index_with(terms: tuple[Term, ...], step_mesh: Mesh, parameters: Parameters) -> Floats:
        design = Design.of(sample.rows, sample.periods.years, terms, step_mesh)
        posterior = find_posterior(design, parameters, design.zeros())
        return sum_density(posterior, cells, step_mesh.to_cells).index

    steps = {PERIODS_ALONE: index_with((), flat, no_fields)}
    for count, term in enumerate(sample.terms, start=1):
        steps[term.name] = index_with(sample.terms[:count], flat, no_fields)
    steps[LASTING_FIELD] = index_with(sample.terms, mesh, lasting_only)
    return steps


def _influence(log_effects: Floats, sample: Sample) -> Floats:
    """exp of the mean effect in each period's records, less the mean in all."""
    members = _period_members(sample)
    period_means = members.T @ log_effects / members.sum(axis=0)
    return np.exp(period_means - log_effects.mean())


def _period_members(sample: Sample) -> csr_array:
    return indicators(sample.rows["period"].to_numpy(), len(sample.periods))


def _mean_rows(members: csr_array, matrix: csr_array) -> csr_array:
    return csr_array(diags_array(1 / members.sum(axis=0)) @ members.T @ matrix)
