package header

import (
	"slices"
	"testing"
)

func TestIncludes(t *testing.T) {
	const text = `#include <a.h>
 # include "b c.h" // twice
#include "b c.h"
/*
#include <comment.h>
*/
auto s = R"(
#include <string.h>
)";
#include MACRO
#if 0
#include \
  <cub/cub.cuh>
#endif`
	if got, want := Includes(text), []Include{{"a.h", false}, {"b c.h", true}, {"cub/cub.cuh", false}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
