package application

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kubeflow/spark-operator/v2/api/v1beta2"

	"terraform-provider-spark/internal/base/meta"
	"terraform-provider-spark/internal/client/jobrun"
	"terraform-provider-spark/internal/client/kube"
	"terraform-provider-spark/internal/job"
	"terraform-provider-spark/internal/terraform/lifecycle"
)

// observeRun reads the status, and shows the object as the user would have written it.
func observeRun(ctx context.Context, c *kube.Client, m *run, live lifecycle.Live, adopting bool) error {
	app, err := lifecycle.Get[v1beta2.SparkApplication](live, kube.SparkApplications)
	if err != nil {
		return err
	}
	status, err := jobrun.ReadStatus(ctx, c, app, m.Status)
	if err != nil {
		return err
	}
	// The operator runs a job again on any edit of its spec, so one whose run is still the same has had none.
	sameRun := status.Finished() && m.status().Finished() && status.ApplicationID == m.status().ApplicationID
	unedited := m.SpecHash != "" && (sameRun || m.isAsCreated(app))
	m.Status = &status
	m.noteIfUnfinished()
	if !adopting {
		m.keepOnlyEdits(app, unedited)
	} else if err := m.adopt(ctx, c, app); err != nil {
		return err
	}
	app.Spec.Suspend = nil
	if status.Finished() && m.paused() || !status.Finished() && status.Paused {
		app.Spec.Suspend = new(true)
	}
	if !adopting && isSame(app, m.declared()) {
		delete(live, kube.SparkApplications)
		return nil
	}
	app.ManagedFields = nil
	live[kube.SparkApplications], err = kube.From(kube.SparkApplications, app)
	return err
}

func isSame(a, b *v1beta2.SparkApplication) bool {
	return maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Annotations, b.Annotations) && reflect.DeepEqual(&a.Spec, &b.Spec)
}

func (m *run) adopt(ctx context.Context, c *kube.Client, app *v1beta2.SparkApplication) error {
	if err := undoAdmissionByWorkload(ctx, c, app); err != nil {
		return err
	}
	m.Adopted, m.Claim, m.SpecHash = true, app.Annotations[jobrun.ClaimAnnotation], specHash(app)
	return importFiles(ctx, c, &m.Arguments, &app.Spec)
}

// undoAdmissionByWorkload is for a job that has no arguments to be compared with.
func undoAdmissionByWorkload(ctx context.Context, c *kube.Client, app *v1beta2.SparkApplication) error {
	driver, executor, err := jobrun.PodSets(ctx, c, app)
	if err == nil {
		jobrun.Unpark(app)
		job.UndoAdmission(app, job.Submitted{Driver: driver, Executor: executor})
	}
	return err
}

// keepOnlyEdits gives the job the spec that the arguments make, unless someone has changed what runs. Neither
// another spelling, nor what a webhook added at creation, nor how an earlier release wrote the job is an edit.
func (m *run) keepOnlyEdits(app *v1beta2.SparkApplication, unedited bool) {
	wanted := m.rendering.Object
	jobrun.Unpark(app)
	job.UndoAdmission(app, job.Submitted{Rendered: wanted})
	maps.DeleteFunc(app.Annotations, func(key, _ string) bool { return strings.HasPrefix(key, meta.Prefix) })
	if !unedited {
		hash := specHash(app)
		if hash != m.SpecHash && job.Fingerprint(app) != job.Fingerprint(wanted) {
			m.SpecHash = ""
			return
		}
		m.SpecHash = hash
	}
	ttl := app.Spec.TimeToLiveSeconds
	app.Spec = wanted.Spec
	app.Spec.TimeToLiveSeconds = ttl
	for _, key := range runLabels {
		delete(app.Labels, key)
		if value, set := wanted.Labels[key]; set {
			app.Labels = meta.Overlay(app.Labels, map[string]string{key: value})
		}
	}
}

// runLabels are the labels that decide what runs.
var runLabels = []string{meta.QueueLabel, meta.PriorityLabel}

// isAsCreated saves hashing the state's own job if no one has written its spec, which the generation would count.
func (m *run) isAsCreated(app *v1beta2.SparkApplication) bool {
	relabelled := func(key string) bool { return app.Labels[key] != m.rendering.Object.Labels[key] }
	return string(app.UID) == m.status().UID && app.Generation == 1 && !slices.ContainsFunc(runLabels, relabelled)
}

// specHash shows in plans. The UID, which does not, keeps a reader from testing guesses at a secret in the spec.
func specHash(app *v1beta2.SparkApplication) string {
	return digest(app.UID, job.StoredFingerprint(app))
}

// hashOf is the spec_hash that a live job would have if it were m's. It is empty for a job that cannot be read.
func (m *run) hashOf(live *kube.Object) string {
	app, err := kube.As[v1beta2.SparkApplication](live)
	if err != nil {
		return ""
	}
	jobrun.Unpark(app)
	job.UndoAdmission(app, job.Submitted{Rendered: m.rendering.Object})
	return specHash(app)
}
