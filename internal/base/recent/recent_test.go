package recent

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestOnlyOneCallTakesAValue(t *testing.T) {
	const rounds = 20_000
	var values Values[int]
	var taken atomic.Int32
	for round := range rounds {
		values.Put("job", round)
		var calls sync.WaitGroup
		for range 4 {
			calls.Go(func() {
				if _, found := values.Take("job"); found {
					taken.Add(1)
				}
			})
		}
		calls.Wait()
	}
	if got := taken.Load(); got != rounds {
		t.Errorf("%d values were taken %d times", rounds, got)
	}
}
