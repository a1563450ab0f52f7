# Verifies a tree of runs in four shards. It expects tallwright as a submodule or a copy at tools/tallwright.
evidence:
  image: node:22
  parallel: 4
  variables:
    GIT_SUBMODULE_STRATEGY: normal
  before_script:
    - npm ci --prefix tools/tallwright
  script:
    - node tools/tallwright/bin/tallwright.js verify runs --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --report junit=results.xml
  artifacts:
    when: always
    reports:
      junit: results.xml
