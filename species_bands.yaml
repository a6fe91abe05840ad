# Frequency bands for birdhmm's prefilter, measured by `birdhmm bands`.
# Steady noise and echo are taken off each recording's mel spectrogram, and each recording
# weighs the same. A band runs from the 4% to the 96% point of the energy that is left,
# widened by 5%.
# Preset: birds.
#
# Edit any line. A species may have several signal types, each with its own filter and model:
# Turdus merula: {song: {low_hz: 1500, high_hz: 4000}, call: {low_hz: 4000, high_hz: 9000}}
#
# `train` uses this file if it is species_bands.yaml in the working folder. `evaluate` uses the lines
# that you have edited, and measures the others afresh in each fold, without the test recordings.
Accipiter gentilis: {low_hz: 1108, high_hz: 4290}  # measured as 1108 to 4290
Agelaius xanthomus: {low_hz: 404, high_hz: 8540}  # measured as 404 to 8540
Antrostomus noctitherus: {low_hz: 262, high_hz: 2551}  # measured as 262 to 2551
Buteo buteo: {low_hz: 727, high_hz: 4079}  # measured as 727 to 4079
Coccyzus vieilloti: {low_hz: 503, high_hz: 4266}  # measured as 503 to 4266
Coereba flaveola: {low_hz: 403, high_hz: 10137}  # measured as 403 to 10137
Columba palumbus: {low_hz: 316, high_hz: 4069}  # measured as 316 to 4069
Corvus corax: {low_hz: 338, high_hz: 3495}  # measured as 338 to 3495
Corvus corone: {low_hz: 817, high_hz: 8438}  # measured as 817 to 8438
Crotophaga ani: {low_hz: 607, high_hz: 3478}  # measured as 607 to 3478
Cyanistes caeruleus: {low_hz: 678, high_hz: 8409}  # measured as 678 to 8409
Dendrocopos major: {low_hz: 481, high_hz: 5433}  # measured as 481 to 5433
Elaenia martinica: {low_hz: 269, high_hz: 5720}  # measured as 269 to 5720
Erithacus rubecula: {low_hz: 3142, high_hz: 8838}  # measured as 3142 to 8838
Falco tinnunculus: {low_hz: 399, high_hz: 5533}  # measured as 399 to 5533
Fringilla coelebs: {low_hz: 2658, high_hz: 5436}  # measured as 2658 to 5436
Garrulus glandarius: {low_hz: 809, high_hz: 6613}  # measured as 809 to 6613
Gymnasio nudipes: {low_hz: 383, high_hz: 5419}  # measured as 383 to 5419
Icterus icterus: {low_hz: 290, high_hz: 2878}  # measured as 290 to 2878
Icterus portoricensis: {low_hz: 423, high_hz: 8793}  # measured as 423 to 8793
Margarops fuscatus: {low_hz: 725, high_hz: 6498}  # measured as 725 to 6498
Melanerpes portoricensis: {low_hz: 313, high_hz: 8854}  # measured as 313 to 8854
Melopyrrha portoricensis: {low_hz: 395, high_hz: 8535}  # measured as 395 to 8535
Nesospingus speculiferus: {low_hz: 389, high_hz: 11252}  # measured as 389 to 11252
Parus major: {low_hz: 3201, high_hz: 8763}  # measured as 3201 to 8763
Passer domesticus: {low_hz: 1544, high_hz: 5549}  # measured as 1544 to 5549
Phylloscopus collybita: {low_hz: 2670, high_hz: 6090}  # measured as 2670 to 6090
Pica pica: {low_hz: 440, high_hz: 5330}  # measured as 440 to 5330
Poecile palustris: {low_hz: 1139, high_hz: 8308}  # measured as 1139 to 8308
Prunella modularis: {low_hz: 1319, high_hz: 6585}  # measured as 1319 to 6585
Quiscalus niger: {low_hz: 326, high_hz: 7192}  # measured as 326 to 7192
Setophaga adelaidae: {low_hz: 301, high_hz: 7239}  # measured as 301 to 7239
Setophaga angelae: {low_hz: 510, high_hz: 9577}  # measured as 510 to 9577
Sturnus vulgaris: {low_hz: 1141, high_hz: 8090}  # measured as 1141 to 8090
Todus mexicanus: {low_hz: 281, high_hz: 8306}  # measured as 281 to 8306
Troglodytes troglodytes: {low_hz: 3669, high_hz: 7839}  # measured as 3669 to 7839
Turdus merula: {low_hz: 1518, high_hz: 6590}  # measured as 1518 to 6590
Turdus plumbeus: {low_hz: 368, high_hz: 5961}  # measured as 368 to 5961
Tyrannus dominicensis: {low_hz: 411, high_hz: 5700}  # measured as 411 to 5700
Vireo altiloquus: {low_hz: 254, high_hz: 4815}  # measured as 254 to 4815
Vireo latimeri: {low_hz: 1845, high_hz: 5099}  # measured as 1845 to 5099
# `birdhmm bands` never replaces this file once it is edited (checksum e5cd15aeb4b9).
