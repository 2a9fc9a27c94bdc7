// Package recent passes what one of Terraform's calls worked out on to the next call for the same resource.
package recent

import (
	"sync"

	"k8s.io/utils/lru"
)

// capacity covers several values for each of the ten resources that Terraform works on at once. More at once only costs time.
const capacity = 32

// Values holds the last few values that were put in. Its zero value is empty, and it is safe for concurrent use.
type Values[V any] struct {
	start  sync.Once
	cache  *lru.Cache
	taking sync.Mutex
}

func (v *Values[V]) entries() *lru.Cache {
	v.start.Do(func() { v.cache = lru.New(capacity) })
	return v.cache
}

// Put may push out the value that has gone unused for longest.
func (v *Values[V]) Put(key string, value V) { v.entries().Add(key, value) }

// Get finds a value, unless it has been pushed out.
func (v *Values[V]) Get(key string) (value V, found bool) {
	entry, _ := v.entries().Get(key)
	value, found = entry.(V)
	return value, found
}

// Take is Get for the last call that needs the value. No two calls take the same one.
func (v *Values[V]) Take(key string) (value V, found bool) {
	v.taking.Lock()
	defer v.taking.Unlock()
	defer v.entries().Remove(key)
	return v.Get(key)
}
