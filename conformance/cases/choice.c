#include "conformance/cases/choice.h"

#include <fnmatch.h>
#include <string.h>
#include <xxhash.h>

bool karat_matches_any(char **globs, const char *id) {
  for (char **glob = globs; glob && *glob; glob++) {
    if (fnmatch(*glob, id, 0) == 0) return true;
  }
  return false;
}

int karat_shard_of(const char *id, int shards) {
  return (int)(XXH3_64bits(id, strlen(id)) % (uint64_t)shards);
}
