package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/client-go/kubernetes/scheme"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
	"kindred.dev/kindred/controllers/internal/fake"
)

const (
	fleetNamespaces = 100
	fleetModels     = 1000
	newcomers       = 20
	restTime        = 30 * time.Second
)

// BenchmarkFleet runs 1,000 models in 100 namespaces, each with a full history, and reports the
// operator's peak memory, its writes at rest, and how long a new model waits for its Job.
func BenchmarkFleet(b *testing.B) {
	var namespaces []string
	for range fleetNamespaces {
		namespaces = append(namespaces, newNamespace(b))
	}
	operator := startOperator(b)
	jobSeen := standInForTheCluster(b)

	began := time.Now()
	for i := range fleetModels {
		must(b, kube.Create(b.Context(), manifest(b, namespaces[i%fleetNamespaces], fmt.Sprint("model-", i), "refresh: {schedule: '@every 24h'}")))
	}
	operator.awaitReady(fleetModels)
	b.ReportMetric(time.Since(began).Seconds(), "s-to-all-ready")
	fillHistories(b)
	operator.awaitIdle(fleetModels)
	peak := operator.peakMemory()

	// A new process lists everything at once, and then decides about every model.
	operator = operator.restart()
	operator.awaitIdle(fleetModels)
	time.Sleep(restTime)
	b.ReportMetric(operator.writes(), "writes-at-rest")

	var waits []float64
	for i := range newcomers {
		name := fmt.Sprint("new-", i)
		began := time.Now()
		must(b, kube.Create(b.Context(), manifest(b, namespaces[i], name, "")))
		for <-jobSeen != name {
			continue
		}
		waits = append(waits, time.Since(began).Seconds()*1000)
		operator.awaitReady(fleetModels + i + 1)
	}
	slices.Sort(waits)
	b.ReportMetric(waits[newcomers/2], "ms-to-Job-median")
	b.ReportMetric(waits[newcomers-1], "ms-to-Job-max")
	b.ReportMetric(max(peak, operator.peakMemory()), "MiB-peak")
	b.ReportMetric(0, "ns/op")
}

// standInForTheCluster ends every Job and rollout. It sends the model's name for each build's Job that it sees.
func standInForTheCluster(b *testing.B) <-chan string {
	ctx := b.Context()
	informers, err := cache.New(environment.Config, cache.Options{Scheme: scheme.Scheme})
	must(b, err)
	onCreate := func(kind client.Object, act func(object any) error) {
		informer, err := informers.GetInformer(ctx, kind)
		must(b, err)
		_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: func(object any) {
			if err := act(object); err != nil && ctx.Err() == nil {
				b.Error(err)
			}
		}})
		must(b, err)
	}
	seen := make(chan string, 2*(fleetModels+newcomers))
	onCreate(&batchv1.Job{}, func(object any) error {
		job := object.(*batchv1.Job)
		if job.Labels[v1alpha1.ComponentLabel] != string(task.Build) {
			return endJob(ctx, job, task.Report{})
		}
		seen <- job.Labels[v1alpha1.ModelLabel]
		return endJob(ctx, job, built("r0"))
	})
	onCreate(&appsv1.Deployment{}, func(object any) error { return finishRollout(ctx, object.(*appsv1.Deployment)) })
	go informers.Start(ctx) //nolint:errcheck // It fails only if started twice.
	return seen
}

func finishRollout(ctx context.Context, d *appsv1.Deployment) error {
	if err := runPod(ctx, fake.ServingPod(d, fake.Answering())); err != nil {
		return err
	}
	done := d.DeepCopy()
	done.Status = fake.RolledOut(d)
	return kube.Status().Patch(ctx, done, client.MergeFrom(d))
}

// fillHistories makes each model as large as it is after many retrains.
func fillHistories(b *testing.B) {
	var models v1alpha1.RecommenderModelList
	must(b, kube.List(b.Context(), &models))
	for _, model := range models.Items {
		full := model.DeepCopy()
		latest := &full.Status.History[0]
		latest.Previous, latest.Comparison = latest.Summary.DeepCopy(), &v1alpha1.Comparison{SameCatalog: true}
		for i := 1; i < v1alpha1.DefaultKeep; i++ {
			older := *latest
			older.Revision = fmt.Sprint("r", i)
			full.Status.History = append(full.Status.History, older)
		}
		must(b, kube.Status().Patch(b.Context(), full, client.MergeFrom(&model)))
	}
}

// awaitReady waits for as long as the number of ready models grows.
func (o *operator) awaitReady(models int) {
	for ready := 0; ready < models; {
		eventually(o.t, func() error {
			before := ready
			time.Sleep(time.Second) // A scrape of the whole fleet is no small load.
			ready = int(o.metric("kindred_model_condition", "type=Ready", "status=True"))
			return expect(ready > before, "%d of %d models are ready", ready, models)
		})
	}
}

// peakMemory returns the most MiB that the process has held.
func (o *operator) peakMemory() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", o.process.Process.Pid))
	must(o.t, err)
	kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	must(o.t, err)
	return kibibytes / 1024
}
