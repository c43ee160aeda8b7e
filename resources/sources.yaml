# The public data sets. Each address is pinned to a commit, and each download is checked against its SHA-256.
myall:
  analysis: curves
  tables:
  - heights
  - traits
  - left_out
  licence: CC0
  credit: 'Falster, D. S. and Westoby, M. (2005), Oikos 111: 57-66. Myall Lakes National Park, Australia.'
  stand_in: The paper's Myall set comes from this survey, but its choice of species differs from ours.
  files:
    survey_data.csv:
      url: https://raw.githubusercontent.com/dfalster/Falster_2005_Oikos_data/8672af5177789a1b5f895397e90dd7205c29772f/data/survey_data.csv
      sha256: 86323733810c999f7f836a4b7cee4c5e24f926cec3e372156b3bccd2c9bb910f
    appendix1-species_means.csv:
      url: https://raw.githubusercontent.com/dfalster/Falster_2005_Oikos_data/8672af5177789a1b5f895397e90dd7205c29772f/data/appendix1-species_means.csv
      sha256: a8167c31e1f91a23339fe2ae52234b021d59c09fc8baf7876964d9f84fbf973f
    leaf.csv:
      url: https://raw.githubusercontent.com/dfalster/Falster_2005_Oikos_data/8672af5177789a1b5f895397e90dd7205c29772f/data/leaf.csv
      sha256: 7f0a6bf6a2747ee5524c8b1238fd660549c9b9f40ea0e126c2d53f92111cc76b
    wood.csv:
      url: https://raw.githubusercontent.com/dfalster/Falster_2005_Oikos_data/8672af5177789a1b5f895397e90dd7205c29772f/data/wood.csv
      sha256: d971d4faa0403fcfb200a37679189ea2064443572bcf6c638c593173b5d32577
    seed.csv:
      url: https://raw.githubusercontent.com/dfalster/Falster_2005_Oikos_data/8672af5177789a1b5f895397e90dd7205c29772f/data/seed.csv
      sha256: 01e706e3a5f388f0b70d64ebef2e22f2c93ca9de037639e5d4b73bb62a323e04

kuringgai:
  analysis: curves
  tables:
  - heights
  - traits
  - left_out
  licence: MIT
  credit: 'Wenk, E. H., Abramowicz, K., Westoby, M. and Falster, D. S. (2018), Journal of Ecology 106: 1338-1348.
    Ku-ring-gai Chase National Park, Australia.'
  stand_in: The paper did not use these data. They replace one of its two sets that have no open licence.
  files:
    harvest.csv:
      url: https://raw.githubusercontent.com/traitecoevo/reproductive_allocation_kuringgai/e52c53db7c654c9ff0fd7a14121f1c210fa2f4c0/data/harvest.csv
      sha256: 51369d6ec690cd1770ece5ec7548c78c3db50fd18cf48340973a556d14c0106f
    individuals.csv:
      url: https://raw.githubusercontent.com/traitecoevo/reproductive_allocation_kuringgai/e52c53db7c654c9ff0fd7a14121f1c210fa2f4c0/data/individuals.csv
      sha256: 04e1d39bdc382f04c3d30673d78f93e7db40a972118e21a300378995ddffa0c7
    species.csv:
      url: https://raw.githubusercontent.com/traitecoevo/reproductive_allocation_kuringgai/e52c53db7c654c9ff0fd7a14121f1c210fa2f4c0/data/species.csv
      sha256: 013729a6b3be9471b98f02cf46e3a531b40da9c008c41610f5226db90ff0803d
    LMA.csv:
      url: https://raw.githubusercontent.com/traitecoevo/reproductive_allocation_kuringgai/e52c53db7c654c9ff0fd7a14121f1c210fa2f4c0/data/LMA.csv
      sha256: 5cbfa3d408aa36d74cb5dca70259088cbd674c0b652c23f5aeed36c3703e98e3
    woodDensity.csv:
      url: https://raw.githubusercontent.com/traitecoevo/reproductive_allocation_kuringgai/e52c53db7c654c9ff0fd7a14121f1c210fa2f4c0/data/woodDensity.csv
      sha256: 75e2fdf45ad8437bf42be95d5e170044bb2f91633e28ad2bad5663430e4e9c1f
    seedsize.csv:
      url: https://raw.githubusercontent.com/traitecoevo/reproductive_allocation_kuringgai/e52c53db7c654c9ff0fd7a14121f1c210fa2f4c0/data/seedsize.csv
      sha256: 45a617e9c31f7dd741f7be91e248ca9dba0a6010180308e69cce427c5bfb6cbd
    nutrient_data.csv:
      url: https://raw.githubusercontent.com/traitecoevo/reproductive_allocation_kuringgai/e52c53db7c654c9ff0fd7a14121f1c210fa2f4c0/data/nutrient_data.csv
      sha256: 13139098ffec325df12b6e5739e4af37e3083205aff8857a5ef3beb1d3c0396a

riberalta:
  analysis: curves
  tables:
  - heights
  - traits
  - left_out
  licence: CC0
  credit: 'Selaya, N. G. and Anten, N. P. R. (2010), Ecology 91: 1102-1113, as compiled in the Biomass And Allometry
    Database: Falster, D. S. et al. (2015), Ecology 96: 1445.'
  stand_in: The paper did not use these data. They replace one of its two sets that have no open licence.
  files:
    data.csv:
      url: https://raw.githubusercontent.com/dfalster/baad/e8bb28d6a17e2f311130df6963fd3f28221088cb/data/Selaya2010/data.csv
      sha256: fb4e587af1e4229a59f92752a491797f75fde52f1f64d1ee3b8ff30a956eb2aa

rainier:
  analysis: neighborhood
  tables:
  - trees
  - stem_map
  - plots
  - published
  licence: MIT
  credit: Graham, S. I. et al. (2021), doi:10.5281/zenodo.5512791. The plots belong to the Pacific Northwest Permanent
    Sample Plot Program.
  species_codes:
    ABAM: Abies amabilis
    ABLA: Abies lasiocarpa
    CANO: Callitropsis nootkatensis
    PICO: Pinus contorta
    PIMO: Pinus monticola
    PSME: Pseudotsuga menziesii
    TABR: Taxus brevifolia
    THPL: Thuja plicata
    TSHE: Tsuga heterophylla
    TSME: Tsuga mertensiana
  files:
    mapping_2017.csv:
      url: https://raw.githubusercontent.com/sgraham9319/TreeGrowth/703fb7fc70536ba9b0549100bb14d713dcedea2b/Data/Raw_data/mapping_2017.csv
      sha256: b64e4496018a1a98121f0823b772ecd2274a1a98191455eb46e2b1ada2672211
    stand_abiotic_data.csv:
      url: https://raw.githubusercontent.com/sgraham9319/TreeGrowth/703fb7fc70536ba9b0549100bb14d713dcedea2b/Data/Raw_data/stand_abiotic_data.csv
      sha256: dc04f8e09e4b65458832cbc208abad623e1d358e775c3e1884336159ab2dcc72
    all_train_test_fit.csv:
      url: https://raw.githubusercontent.com/sgraham9319/TreeGrowth/703fb7fc70536ba9b0549100bb14d713dcedea2b/Figures/all_train_test_fit.csv
      sha256: 3b6c2825305b2bca779cbce9393b4dce101eadaf53e19efe02fb1bb4c6d12a1b
    lkhd_model_selection_rand_train.csv:
      url: https://raw.githubusercontent.com/sgraham9319/TreeGrowth/703fb7fc70536ba9b0549100bb14d713dcedea2b/Figures/lkhd_model_selection_rand_train.csv
      sha256: 84e2f5986d973eab55b7fb79195dc61ab5f1a481350986fc2438a4b332c42764
    intra_vs_inter_rand.csv:
      url: https://raw.githubusercontent.com/sgraham9319/TreeGrowth/703fb7fc70536ba9b0549100bb14d713dcedea2b/Figures/intra_vs_inter_rand.csv
      sha256: 924d27772265f77b420e08c2ba9ed3a5ce6769c2548d8312f90fabd00c438b50
    RR_r2_rand.csv:
      url: https://raw.githubusercontent.com/sgraham9319/TreeGrowth/703fb7fc70536ba9b0549100bb14d713dcedea2b/Data/Figure_data/RR_r2_rand.csv
      sha256: a4b8824ab97d0577c0cf4ccadd371c0897989399e773cf7b0d065293a6b67370
    tree.rda:
      url: https://raw.githubusercontent.com/sgraham9319/forestexplorR/e06856ed3195ecba5e04d1a7cf04240d89c80912/Data/tree.rda
      sha256: 1240a56cae0ce51829cfd91d0e23feb40cadd3fae4896ae37f911929a3a807bf

iowa:
  analysis: invasion
  tables:
  - species
  - naturalized_elsewhere
  - left_out
  licence: MIT; USDA PLANTS data
  credit: USDA Natural Resources Conservation Service, the PLANTS Database, as packaged in K. Healy's usdaplants.
  stand_in: This is not the paper's Iowa species list, which is unavailable. It is built from USDA PLANTS, where
    a species without a record in the state may never have been planted there.
  files:
    plants.rda:
      url: https://raw.githubusercontent.com/kjhealy/usdaplants/782a4827bd9f4dd4bced3369901b67523b231b9b/data/plants.rda
      sha256: 470aac62ee4ba231be142211d651d41181483d1d2ce67b336e4204213503c4a6
    plant_distribution.rda:
      url: https://raw.githubusercontent.com/kjhealy/usdaplants/782a4827bd9f4dd4bced3369901b67523b231b9b/data/plant_distribution.rda
      sha256: fc49975d2ca5bb3350960b65e64327279fdc9b6870021021336b23225fd27a93
    plant_characteristics.rda:
      url: https://raw.githubusercontent.com/kjhealy/usdaplants/782a4827bd9f4dd4bced3369901b67523b231b9b/data/plant_characteristics.rda
      sha256: f5aad2a9faf51daa1c57ce9690a061c86960908327687bfde6ec7e73140e725a

britain:
  analysis: invasion
  tables:
  - species
  - native_ranges
  - left_out
  licence: MIT; Open Government Licence
  credit: 'Henniges, M. C. et al. (2022), Scientific Data 9: 1.'
  stand_in: The paper studied Iowa. These are the non-native trees and shrubs of Britain and Ireland.
  files:
    BI_MAIN.csv:
      url: https://raw.githubusercontent.com/RBGKew/BIFloraExplorer/08d210ea779c4c19fe64aff71d69800fb4cb4b83/data-raw/BI_MAIN.csv
      sha256: 89cbc9cb6b6651b847e65bcf6155856fbf41dbf1a85bc39aed78bed6161c20b7
