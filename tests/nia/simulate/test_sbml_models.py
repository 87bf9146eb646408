import sys

import libsbml
import numpy as np
import pytest

from nia.core.errors import InputError
from nia.simulate import load_sbml, steady_state, time_course
from nia.simulate.solver import Solver


@pytest.fixture(params=[(2, 4), (3, 1)], ids=["level 2", "level 3"])
def path(request, tmp_path):
    """Feed -> A <-> B -> C with an enzyme and a cofactor; A starts at twice `dose`."""
    document = libsbml.SBMLDocument(2, 4)
    model = document.createModel()

    def make(create, **attributes):
        element = create()
        for name, value in attributes.items():
            value = libsbml.parseL3Formula(value) if name == "Math" else value
            getattr(element, f"set{name}")(value)
        return element

    make(model.createCompartment, Id="cell", Size=2.0)
    levels = {"Feed": 1.0, "A": 0.0, "B": 0.0, "C": 0.0, "E": 1.0, "NAD": 50.0, "NADH": 0.0}
    for name, level in levels.items():
        species = make(model.createSpecies, Id=name, Compartment="cell", InitialConcentration=level)
        species.setBoundaryCondition(name == "Feed")
    for name, value in {"k": 1.0, "dose": 3.0, "order": 1.0, "stop": 1.0}.items():
        make(model.createParameter, Id=name, Value=value)
    for name in "twice", "amount":
        make(model.createParameter, Id=name, Constant=False)
    make(model.createAssignmentRule, Variable="twice", Math="2 * dose")
    make(model.createInitialAssignment, Symbol="amount", Math="twice")
    make(model.createInitialAssignment, Symbol="A", Math="amount")
    make(model.createFunctionDefinition, Id="raised", Math="lambda(x, n, x^n)")
    event = model.createEvent()
    make(event.createTrigger, Math="time > stop")
    make(event.createEventAssignment, Variable="Feed", Math="0")
    for name, substrates, products, law, local in [
        ("feed", ["Feed"], ["A"], "cell * k * Feed", {}),
        ("swap", ["A"], ["B"], "cell * k * (A - B)", {"k": 5.0}),
        ("burn", ["B", "E", "NAD"], ["C", "E", "NADH"], "cell * k * raised(B, order)", {"k": 2.0}),
    ]:
        reaction = make(model.createReaction, Id=name, Reversible=name == "swap")
        for species in substrates:
            make(reaction.createReactant, Species=species)
        for species in products:
            make(reaction.createProduct, Species=species)
        kinetics = make(reaction.createKineticLaw, Math=law)
        for constant, value in local.items():
            make(kinetics.createParameter, Id=constant, Value=value)
    assert document.setLevelAndVersion(*request.param, False)
    libsbml.writeSBMLToFile(document, str(tmp_path / "toy.xml"))
    return tmp_path / "toy.xml"


def test_catalysts_currency_and_clamped_species_make_no_edge(path):
    network = load_sbml(path).network
    assert network.nodes == ("A", "B", "C", "E")
    assert network.pairs() == [("A", "B"), ("B", "C")]
    assert ("NAD", "C") in load_sbml(path, currency=[]).network.pairs()


def test_a_path_through_an_unmeasured_species_is_an_edge(path):
    model = load_sbml(path, species=["A", "c", "NAD"])
    assert list(model.measured) == ["A", "C", "NAD"]
    assert (model.network.nodes, model.network.pairs()) == (("A", "C"), [("A", "C")])


def test_the_constants_that_vary_can_be_chosen(path):
    assert load_sbml(path).varied == ("k", "dose", "swap_k", "burn_k")
    assert load_sbml(path, vary=["k"], fixed=["swap_*"]).varied == ("k", "burn_k")
    assert {"order", "stop"} < set(load_sbml(path, vary=["*"]).varied)
    with pytest.raises(InputError, match="Did you mean 'dose'"):
        load_sbml(path, vary=["dos"])
    with pytest.raises(InputError, match="No constant varies"):
        load_sbml(path, fixed=["*"])


def test_events_run_and_totals_are_conserved_in_every_sample(path):
    values = time_course(load_sbml(path, vary=["swap_k", "burn_k"], time=2), 5).values
    assert values["C"].nunique() == 5
    np.testing.assert_allclose(values[["A", "B", "C"]].sum(axis=1), 6 + 1, rtol=1e-6)


def test_initial_assignments_follow_the_drawn_constants(path):
    total = steady_state(load_sbml(path, vary=["dose"], spread=0.5), 40).values["C"]
    assert 4 <= total.min() < 5 and 9 < total.max() <= 10


def test_what_an_algebraic_rule_computes_does_not_vary(path):
    document = libsbml.readSBML(str(path))
    model = document.getModel()
    model.getParameter("k").setConstant(False)
    model.createAlgebraicRule().setMath(libsbml.parseL3Formula("k - 2 * order"))
    libsbml.writeSBMLToFile(document, str(path))
    values = time_course(load_sbml(path, fixed=["dose"], time=2), 3).values
    np.testing.assert_allclose(values[["A", "B", "C"]].sum(axis=1), 6 + 2, rtol=1e-6)


@pytest.mark.parametrize("what", ["size", "size by rule", "stoichiometry", "rate"])
def test_a_sample_is_what_a_fresh_model_gives_with_its_constants(path, what):
    document = libsbml.readSBML(str(path))
    assert document.setLevelAndVersion(3, 1, False)
    model = document.getModel()
    model.removeEvent(0)
    if what == "size by rule":
        model.getCompartment("cell").setConstant(False)
        formula = model.createAssignmentRule()
        formula.setVariable("cell")
    else:
        model.getReaction("swap").getProduct(0).setId("made")
        formula = model.createInitialAssignment()
        formula.setSymbol({"size": "cell", "stoichiometry": "made", "rate": "B"}[what])
    formula.setMath(libsbml.parseL3Formula("feed" if what == "rate" else "2 * k"))
    libsbml.writeSBMLToFile(document, str(path))
    solver = Solver(load_sbml(path, vary=["k"], fixed=["*_k"]))
    solver.prepare(np.array([1.4]), {})
    model.getParameter("k").setValue(1.4)
    fresh = pytest.importorskip("roadrunner").RoadRunner(libsbml.writeSBMLToString(document))
    expected = fresh.simulate(0, 0.5, 2, ["[A]", "[B]", "[C]", "[E]"])[-1]
    np.testing.assert_allclose(solver.run_to(0.5), expected, rtol=1e-4)


def test_without_libroadrunner_only_the_simulation_is_refused(path, monkeypatch):
    monkeypatch.setitem(sys.modules, "roadrunner", None)
    model = load_sbml(path)
    assert model.network.pairs()
    with pytest.raises(InputError, match="pip install libroadrunner"):
        time_course(model, 3)


def test_what_is_not_sbml_is_refused(tmp_path):
    with pytest.raises(InputError, match="no file"):
        load_sbml(tmp_path / "absent.xml")
    for text in "a,b\n1,2\n", "<html></html>", "":
        (tmp_path / "model.xml").write_text(text)
        with pytest.raises(InputError, match="not an SBML model"):
            load_sbml(tmp_path / "model.xml")


@pytest.mark.parametrize(
    ("number", "species"),
    [(15, 16), (23, 5), (51, 18), (64, 12), (106, 19), (213, 6), (268, 36), (436, 11)],
)
def test_curated_models_simulate(shared, number, species):
    (file,) = (shared / "data/sbml").glob(f"BIOMD{number:010}_*")
    values = time_course(load_sbml(file), 5).values
    assert values.shape == (5, species)
    assert (values >= 0).all().all() and not values.duplicated().any()


def test_a_model_that_is_fed_in_cycles_has_no_steady_state(shared):
    (file,) = (shared / "data/sbml").glob("*268_*")
    with pytest.raises(InputError, match="kept oscillating"):
        steady_state(load_sbml(file))


def test_a_model_without_kinetics_is_refused(shared):
    with pytest.raises(InputError, match="95 of its 95 reactions have no rate law"):
        load_sbml(shared / "data/metabolic_prior/e_coli_core.xml")
