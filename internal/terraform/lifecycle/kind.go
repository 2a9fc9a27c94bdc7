// Package lifecycle is plan, create, read, update, delete, import, move and list, written once.
//
// A resource is a [Kind]: a model (see package model), two conversions and a readiness rule. The model
// embeds meta.Object or meta.Namespaced, [Common] and, if it makes several objects, [Parts]. The
// lifecycle names, labels, annotates and stamps the objects, and reads labels and annotations back.
// A [Writer] makes the changes in the cluster; the default one suits any object that can be edited in place.
//
// Read converts both the objects that the state would make and the live ones with Kind.Arguments, and
// moves only their differences into the state. So Arguments is free to normalise, and what the user
// typed stays as typed; it must give equal results for objects of equal meaning, whatever the cluster
// filled in or respelt.
//
// Data sources are a [Source], functions a [Function] and actions an [Action].
package lifecycle

import (
	"context"
	"time"

	"terraform-provider-spark/internal/base/finding"
	"terraform-provider-spark/internal/base/recent"
	"terraform-provider-spark/internal/client/kube"
)

// Kind describes one resource type. Name, Description, APIs, Objects and Arguments are required.
type Kind[M any] struct {
	// Name is the type's name after "spark_".
	Name        string
	Description string
	// APIs are those of every object that the kind can make, at most one object each.
	APIs []kube.API
	// Listed are the APIs that `terraform query` searches. The default is the first of APIs.
	Listed []kube.API

	// Objects validates the arguments and converts them, in the order of creation. It also runs on
	// arguments that are partly unknown or were read from a cluster, and returns what it can even when it
	// reports. Errors count at validate and plan; warnings when the resource is created or changed.
	Objects func(m *M, r *finding.Report) []Object
	// Arguments converts objects back. It need not set the name, namespace, labels or annotations, nor
	// computed attributes. Prior is the state, for what no object records; on import it has only the name
	// and namespace, and live may lack any object but not all. Neither may be changed. Of an object's metadata it may
	// read only the labels and annotations, and it may not read the status.
	Arguments func(prior *M, live Live) (*M, error)
	// Resolve sets m's `resolved` from its arguments alone, and adds to r.UnknownOutputs the parts that rest on
	// an unknown. It runs at plan and at read, and must not panic on arguments that are not valid.
	Resolve func(m *M, r *finding.Report)

	// ObjectsDependOn are the arguments that decide which objects there are, for a kind with Parts. An entry for a
	// block means the block itself: an unknown inside it changes nothing.
	ObjectsDependOn []finding.Path
	// Immutable are the arguments, beyond name and namespace, whose change replaces the resource.
	Immutable []finding.Path
	// CheckOnly are attributes that keep their prior value in the plan, while checks read the configuration.
	CheckOnly []finding.Path
	// Plan runs after Resolve on every plan but a destroy, to warn, replace or set computed attributes.
	Plan func(edit *Edit[M])
	// CheckCluster runs after Plan on an edit of a resource that exists, if the provider's configuration is known. It may ask
	// the cluster and report, but sets nothing: what a plan shows never depends on a cluster.
	CheckCluster func(ctx context.Context, c *kube.Client, edit *Edit[M], wanted Rendered)

	// Observe runs at read before Arguments. It sets the computed attributes of m that come from the
	// cluster, and may tidy the live objects. When adopting, m has only its name and namespace, and otherwise
	// Objects has just run on it, and it may drop a live object that it finds to be as rendered, which saves comparing the two.
	Observe func(ctx context.Context, c *kube.Client, m *M, live Live, adopting bool) error
	// CheckLive runs at the end of a refresh, to warn of what the cluster reports. Unlike a warning of Plan, that shows in a plan with no change.
	CheckLive func(ctx context.Context, c *kube.Client, m *M, live Live, r *finding.Report)
	// DefaultTimeout is that of a create or an update. Without it, or if it gives zero, that is ten minutes.
	DefaultTimeout func(m *M) time.Duration

	// Writer makes the kind's changes in the cluster. The default one writes plain objects, and reads the fields below.
	Writer Writer[M]

	// BeforeUpdate runs before an update writes anything, for example to delete an object that no patch could mend.
	BeforeUpdate func(ctx context.Context, c *kube.Client, prior, m *M) error
	// BeforeDiff may change the objects that an update passes to [kube.Diff].
	BeforeDiff func(old, wanted, live *kube.Object) error
	// Advice may give sentences, without the last full stop, to add to the error of a failed create or patch.
	Advice func(api kube.API, err error) string
	// Ready runs after the objects are written, to wait and to set `status`. Prior is nil on create.
	Ready func(ctx context.Context, c *kube.Client, prior, m *M, r *finding.Report) error
	// DeleteInForeground is for objects that own pods or nodes.
	DeleteInForeground bool
	// HeldByFinalizer is an API whose objects a finalizer holds for as long as they are in use. Delete does not
	// wait for them, and warns with FinalizerUsers, a phrase such as `cluster queue "main"`.
	HeldByFinalizer kube.API
	FinalizerUsers  func(ctx context.Context, c *kube.Client, name string) (string, error)

	refreshes   recent.Values[refreshed[M]]
	validations recent.Values[validated[M]]
}

// Object is one upstream Go object, or a local description of one, and where it goes.
type Object struct {
	API  kube.API
	Body any
}

// Live holds a resource's objects by their API.
type Live map[kube.API]*kube.Object

// Get converts one of the objects. It is nil if there is none.
func Get[T any](live Live, api kube.API) (*T, error) {
	if live[api] == nil {
		return nil, nil //nolint:nilnil // Absence is no error: a kind's objects are optional on import.
	}
	return kube.As[T](live[api])
}

// Common is embedded in the model of every resource.
type Common struct {
	ID       string    `tf:"id,computed" doc:"The name, after the namespace and a slash if there is one. Import takes it."`
	Timeouts *Timeouts `tf:"timeouts,block" doc:"How long each operation may take, retries and waits included."`

	// Memo is kept in Terraform's private state, so it may change at each read and never shows in a plan.
	Memo string
}

func (c *Common) common() *Common { return c }
