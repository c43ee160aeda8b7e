# To write your own key, copy this file. Keying out starts at the first step. Each step tests one column
# with `is`, `above`, `at_least`, `below` or `at_most`, and each answer leads to another step or to
# accept, further analysis or reject.
title: Example key for the simulated species
note: A model-written example of the format. It is not a published key and has no standing for real plants.
steps:
  elsewhere:
    question: Does it invade elsewhere?
    column: invades_elsewhere
    is: yes
    if_yes: invader matures
    if_no: spreads
  invader matures:
    question: Does it mature quickly?
    column: quick_maturity
    is: yes
    if_yes: reject
    if_no: further analysis
  spreads:
    question: Does it spread rapidly by vegetative means?
    column: vegetative_spread
    is: Rapid
    if_yes: further analysis
    if_no: matures
  matures:
    question: Does it mature quickly?
    column: quick_maturity
    is: yes
    if_yes: further analysis
    if_no: accept
