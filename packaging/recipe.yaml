# Packs the build that ./dev has just made, so the package holds the very program that the tests run.
# package.sh sets the variables, and appends the requirements, which it reads from that build.
package:
  name: evenhand
  version: ${{ env.get("EVENHAND_VERSION") }}

build:
  string: ${{ env.get("EVENHAND_BUILD_STRING") }}
  script:
    - '"${{ env.get("EVENHAND_CMAKE") }}" --install "${{ env.get("EVENHAND_BUILD") }}" --prefix "$PREFIX" --strip'

tests:
  - script:
      # This loads each module, from the package's own requirements.
      - evenhand doctor

about:
  summary: Audits language models for bias and harm, and says how sure it is
  license: Apache-2.0
