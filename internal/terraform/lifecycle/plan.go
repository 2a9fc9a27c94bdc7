package lifecycle

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-spark/internal/base/finding"
	"terraform-provider-spark/internal/base/meta"
	"terraform-provider-spark/internal/client/kube"
	"terraform-provider-spark/internal/terraform/model"
)

// Edit is a plan in the making, as Kind.Plan sees it.
type Edit[M any] struct {
	*finding.Report
	// Prior is nil when the resource is created, and in the second plan that Terraform makes of a replacement.
	Prior *M
	// Planned starts with the prior computed attributes. Its `status` is unknown on create; call
	// MarkUnknown for it if an update will change it.
	Planned *M
	// Changed are the arguments that differ from the state or are unknown, such as executor.memory.
	Changed []finding.Path
	// Launches says that the plan starts something new, so that findings of error severity fail it.
	// A create or a replacement always does.
	Launches bool
	// Standing takes the warnings that a plan shows even if it changes nothing.
	Standing finding.Report

	replacing      []finding.Path
	state, planned tftypes.Value
}

// Changes reports whether anything at or inside the path changes.
func (e *Edit[M]) Changes(path finding.Path) bool {
	return slices.ContainsFunc(e.Changed, path.Overlaps)
}

// Replace makes the plan a replacement, and marks the changed arguments that force it.
func (e *Edit[M]) Replace(paths ...finding.Path) { e.replacing = append(e.replacing, paths...) }

// Replacing reports whether the plan is a replacement so far.
func (e *Edit[M]) Replacing() bool { return len(e.replacing) > 0 }

// Without is the planned model with one of the changed arguments put back.
func (e *Edit[M]) Without(changed finding.Path) *M {
	value, _ := model.CopyAttribute(e.planned, e.state, changed)
	return stored[M](value)
}

func (x *managed[M]) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	resp.Diagnostics = model.Diagnostics(x.validate(req.Config.Raw))
}

// validate keeps to invalid input. Terraform validates more than once, and would repeat a warning.
func (k *Kind[M]) validate(config tftypes.Value) []finding.Finding {
	var r finding.Report
	m := model.Decode[M](config, &r)
	if last, found := k.refreshes.Get(addressOf(m).id()); found && model.SameArguments[M](last.state, config) {
		note(&r, last.checked)
	} else {
		apis := apisOf(k.check(m, &r))
		k.validations.Put(addressOf(m).id(), validated[M]{config, m, apis, r})
	}
	return r.InvalidInput()
}

func (k *Kind[M]) check(m *M, r *finding.Report) []Object {
	objects := k.Objects(m, r)
	meta.Check(r, any(m).(meta.Holder))
	k.limits(m, r)
	return objects
}

func (x *managed[M]) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	if req.Plan.Raw.IsNull() {
		return
	}
	planned, replacing, findings := x.plan(ctx, x.client, req.Config.Raw, req.State.Raw)
	resp.Plan.Raw = planned
	resp.Diagnostics.Append(model.Diagnostics(findings)...)
	for _, path := range replacing {
		resp.RequiresReplace.Append(model.AttributePath(path))
	}
}

func (k *Kind[M]) plan(ctx context.Context, c *kube.Client, config, state tftypes.Value) (planned tftypes.Value, replacing []finding.Path, findings []finding.Finding) {
	r := &finding.Report{}
	m := model.Decode[M](config, r)
	last, found := k.refreshes.Take(addressOf(m).id())
	// The prior state then has the right `resolved`.
	isAsRefreshed := found && model.SameArguments[M](last.state, config) && model.Equal[M](last.state, state)
	apis := last.apis
	if isAsRefreshed {
		note(r, last.checked)
	} else if done, found := k.validations.Take(addressOf(m).id()); found && model.Equal[M](done.config, config) {
		m, apis, r = done.model, done.apis, &done.report
	} else {
		apis = apisOf(k.check(m, r))
	}
	if r.Invalid() {
		return config, nil, r.InvalidInput()
	}

	edit := &Edit[M]{Report: r, Planned: m, state: state}
	switch {
	case isAsRefreshed:
		edit.Prior, edit.planned = last.model, state
		model.CopyComputed(m, edit.Prior)
	case state.IsNull():
		edit.planned = model.WithDefaults[M](config)
		r.MarkUnknown("status")
	default:
		edit.planned = model.WithDefaults[M](config)
		k.compare(edit)
	}
	commonOf(m).ID = addressOf(m).id()
	r.DependsOn("id", "name", "namespace")
	k.setParts(m, func(api kube.API) bool { return slices.Contains(apis, api) })
	if slices.ContainsFunc(k.ObjectsDependOn, func(path finding.Path) bool { return slices.Contains(r.UnknownInputs, path) }) {
		r.MarkUnknown("objects")
	}
	if isAsRefreshed {
		note(r, last.resolved)
	} else if k.Resolve != nil {
		k.Resolve(m, r)
	}
	if k.Plan != nil {
		k.Plan(edit)
	}
	if k.CheckCluster != nil && len(edit.Changed) > 0 && c != nil && !c.Unknown() {
		if wanted, err := k.render(m); err == nil {
			k.CheckCluster(ctx, c, edit, wanted)
		}
	}
	if isAsRefreshed && len(r.UnknownOutputs) == 0 && model.SameComputed(m, edit.Prior) {
		return state, edit.replacing, edit.verdict()
	}
	planned = model.Complete(edit.planned, m, r.UnknownOutputs)
	if len(r.UnknownInputs) > 0 {
		planned = k.allowForNullEntries(config, planned, m)
	}
	return planned, edit.replacing, edit.verdict()
}

// allowForNullEntries leaves unknown whatever in `resolved` would differ if the unknown entries of maps turned out
// null, which counts as left out. Terraform fails an apply in which a key or an element of the plan vanishes.
func (k *Kind[M]) allowForNullEntries(config, planned tftypes.Value, m *M) tftypes.Value {
	reduced, found := model.WithoutUnknownEntries[M](config)
	if !found || k.Resolve == nil {
		return planned
	}
	var r finding.Report
	other := model.Decode[M](reduced, &r)
	model.CopyComputed(other, m)
	k.Resolve(other, &r)
	return model.Shared[M](planned, model.Complete(planned, other, r.UnknownOutputs))
}

// compare fills in what an edit knows from the state.
func (k *Kind[M]) compare(edit *Edit[M]) {
	edit.Prior = stored[M](edit.state)
	model.CopyComputed(edit.Planned, edit.Prior)
	for _, path := range k.CheckOnly {
		// What is wholly unknown may turn out null, and the prior value could then not be kept at apply.
		if kept, setInBoth := model.CopyAttribute(edit.planned, edit.state, path); setInBoth && !slices.Contains(edit.UnknownInputs, path) {
			edit.planned = kept
		}
	}
	edit.Changed = model.Changed[M](edit.state, edit.planned)
	for _, path := range slices.Concat([]finding.Path{"name", "namespace"}, k.Immutable) {
		if edit.Changes(path) && model.Differ[M](edit.state, edit.planned, path) {
			edit.Replace(path)
		}
	}
}

// verdict decides what the plan prints. What cannot work fails only a plan that would start it, so that
// it never blocks a lowered quota; advice is given when the resource is created or changed.
func (e *Edit[M]) verdict() []finding.Finding {
	launches := e.Launches || e.Prior == nil || e.Replacing()
	var findings []finding.Finding
	for _, f := range e.Findings {
		switch {
		case f.Severity == finding.Error && f.Code != "" && !launches:
			f.Severity = finding.Warning
		case f.Severity == finding.Warning && !launches && len(e.Changed) == 0:
			continue
		}
		findings = append(findings, f)
	}
	return append(findings, e.Standing.Findings...)
}
