# Steps that replace one branch of example:simulated. Without `replaces`, the file is a whole key.
title: Example modified key for the simulated species
note: A model-written example of the format. It is not a published key and has no standing for real plants.
replaces: {step: matures, answer: yes}
steps:
  homeland:
    question: Is its G-value at least 0.3?
    column: g_value
    at_least: 0.3
    if_yes: reject
    if_no: fruit
  fruit:
    question: Is its fruit fleshy?
    column: fleshy_fruit
    is: yes
    if_yes: further analysis
    if_no: accept
