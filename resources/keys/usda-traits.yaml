# Asks about USDA PLANTS characteristics, as the iowa recipe gives them for any state.
title: Example key on USDA PLANTS traits
note: >-
  A model-written example that shows how a key enters the comparison. It is not the continental decision
  tree or any other published key, and it has not been validated.
steps:
  spreads:
    question: Does it spread vegetatively at a moderate or rapid rate?
    column: vegetative_spread_rate
    is: [Moderate, Rapid]
    if_yes: reject
    if_no: hybrid
  hybrid:
    question: Is it a named hybrid?
    column: named_hybrid
    is: yes
    if_yes: accept
    if_no: grows
  grows:
    question: Does it grow rapidly?
    column: growth_rate
    is: Rapid
    if_yes: germinates
    if_no: fruit
  germinates:
    question: Do its seeds need cold stratification?
    column: cold_stratification_required
    is: yes
    if_yes: further analysis
    if_no: reject
  fruit:
    question: Are its fruits or seeds conspicuous?
    column: fruit_seed_conspicuous
    is: yes
    if_yes: further analysis
    if_no: accept
