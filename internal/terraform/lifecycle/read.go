package lifecycle

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-spark/internal/base/finding"
	"terraform-provider-spark/internal/base/meta"
	"terraform-provider-spark/internal/client/kube"
	"terraform-provider-spark/internal/terraform/model"
)

func (x *managed[M]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	var r finding.Report
	m := stored[M](req.State.Raw)
	x.identify(resp.Identity, addressOf(m))
	memo := loadMemo(ctx, req.Private, m)
	state, err := x.read(ctx, req.State.Raw, m, &r)
	resp.Diagnostics = x.outcome("read", &r, adviseIfUninstalled(err))
	if err == nil {
		resp.State.Raw = state
		resp.Diagnostics.Append(saveMemo(ctx, resp.Private, memo, m)...)
	}
}

// read returns the new state, which is null if the resource has gone. It changes m.
func (x *managed[M]) read(ctx context.Context, state tftypes.Value, m *M, r *finding.Report) (tftypes.Value, error) {
	if x.client.Unknown() {
		return state, nil
	}
	ctx, cancel := context.WithTimeout(ctx, x.limits(m, r).read)
	defer cancel()

	// Only a moved resource has no id yet. What its old owner stored is no baseline for drift.
	if commonOf(m).ID == "" {
		adopted, _, err := x.Adopt(ctx, x.client, addressOf(m).namespace, addressOf(m).name)
		switch {
		case err != nil:
			return state, err
		case adopted != nil:
			return model.Encode(adopted), nil
		}
		_, keep := x.writer().Gone(m, nil, r)
		return x.afterLoss(state, m, keep), nil
	}

	var checked finding.Report
	objects := x.check(m, &checked)
	if len(objects) == 0 {
		return x.complete(state, m), nil
	}
	tracked := slices.DeleteFunc(apisOf(objects), func(api kube.API) bool { return !partsOf(m).tracks(api) })
	live, err := x.fetch(ctx, x.client, addressOf(m), tracked, false)
	if err != nil {
		return state, err
	}
	if gone, keep := x.writer().Gone(m, live, r); gone {
		return x.afterLoss(state, m, keep), nil
	}
	asRead := maps.Clone(live)
	x.dropLostParts(m, live)
	if x.Observe != nil {
		if err := x.Observe(ctx, x.client, m, live, false); err != nil {
			return state, err
		}
	}
	edited, drifted, err := x.drift(state, m, objects, live)
	if err != nil {
		return state, err
	}
	if drifted {
		changed := stored[M](edited)
		model.CopyComputed(changed, m)
		state = x.complete(edited, changed)
	} else {
		resolved := x.derive(m)
		state = model.Complete(state, m, nil)
		x.refreshes.Put(addressOf(m).id(), refreshed[M]{state, m, apisOf(objects), checked.Findings, resolved})
	}
	if x.CheckLive != nil {
		x.CheckLive(ctx, x.client, m, asRead, r)
	}
	return state, nil
}

// drift moves into the state's arguments what others have changed in the live objects.
func (x *managed[M]) drift(state tftypes.Value, m *M, objects []Object, live Live) (edited tftypes.Value, drifted bool, err error) {
	if len(live) == 0 {
		return state, false, nil
	}
	rendered, err := toWire(m, objects)
	if err != nil {
		return state, false, err
	}
	expected := rendered.Objects
	// A lost object shows in `objects`, and is no edit of the arguments.
	whole := maps.Clone(expected)
	maps.Copy(whole, live)
	if maps.EqualFunc(expected, whole, isAsRendered) {
		return state, false, nil
	}
	before, err := x.arguments(x.client, m, expected)
	if err != nil {
		return state, false, err
	}
	after, err := x.arguments(x.client, m, whole)
	if err != nil || reflect.DeepEqual(before, after) {
		return state, false, err
	}
	return model.Merge(state, before, after), true, nil
}

func (k *Kind[M]) afterLoss(state tftypes.Value, m *M, keep bool) tftypes.Value {
	if keep {
		return k.complete(state, m)
	}
	return tftypes.NewValue(state.Type(), nil)
}

// complete works out the derived attributes again, so that a provider upgrade plans empty.
func (k *Kind[M]) complete(state tftypes.Value, m *M) tftypes.Value {
	k.derive(m)
	return model.Complete(state, m, nil)
}

// derive returns what Resolve found.
func (k *Kind[M]) derive(m *M) []finding.Finding {
	commonOf(m).ID = addressOf(m).id()
	var r finding.Report
	if k.Resolve != nil {
		k.Resolve(m, &r)
	}
	return r.Findings
}

// arguments adds to Kind.Arguments what all kinds share. Of several objects, one whose labels
// differ from the declared ones speaks for all.
func (k *Kind[M]) arguments(c *kube.Client, prior *M, live Live) (*M, error) {
	m, err := k.Arguments(prior, live)
	if err != nil {
		return nil, fmt.Errorf("%s %q: %w", k.typeName(), addressOf(prior).id(), err)
	}
	setAddress(m, addressOf(prior))
	declared, _ := metadataOf(prior)
	read, _ := metadataOf(m)
	read.Labels, read.Annotations = declared.Labels, declared.Annotations
	hiddenLabel := func(key string) bool { return meta.SystemKey(key) || c.IgnoresLabel(key) }
	hiddenAnnotation := func(key string) bool { return meta.SystemKey(key) || c.IgnoresAnnotation(key) }
	for _, api := range k.APIs {
		if live[api] == nil {
			continue
		}
		if labels := meta.Visible(live[api].GetLabels(), declared.Labels, hiddenLabel); !maps.Equal(labels, declared.Labels) {
			read.Labels = labels
		}
		if annotations := meta.Visible(live[api].GetAnnotations(), declared.Annotations, hiddenAnnotation); !maps.Equal(annotations, declared.Annotations) {
			read.Annotations = annotations
		}
	}
	return m, nil
}
