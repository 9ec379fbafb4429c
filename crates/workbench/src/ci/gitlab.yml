benchmarks:
  image: @IMAGE@
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    DRIFTBOOK_URL: "" # the address of Driftbook's tarball
    GIT_DEPTH: "0" # for the merge base and the order of commits
  # A retry finds the earlier attempts here, and confirms or clears them.
  cache:
    key: driftbook-$CI_JOB_NAME_SLUG-mr$CI_MERGE_REQUEST_IID
    paths: ["@FOLDER@/.driftbook"]
    when: always
  script:
    - |
      curl --fail --silent --show-error --location "${DRIFTBOOK_URL:?set this variable to the address of the tarball}" | tar -xz -C /tmp
      export PATH="$(echo /tmp/driftbook-cli-*/bin):$PATH"
    - |
      mkdir -p results
      @COMMAND@
    # The job's own token may not push.
    - |
      if [ -z "$CI_MERGE_REQUEST_IID" ]; then
        git remote set-url origin "$CI_SERVER_PROTOCOL://driftbook:$GITLAB_TOKEN@$CI_SERVER_HOST:$CI_SERVER_PORT/$CI_PROJECT_PATH.git"
      fi
    - driftbook ci results --workspace @FOLDER@ --fail-on warning --since -7d --comment --summary driftbook.md
  artifacts:
    when: always
    expose_as: Benchmark report
    paths: [driftbook.md]
