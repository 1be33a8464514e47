package workload

import (
	"cmp"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"kindred.dev/kindred/api/task"
	"kindred.dev/kindred/api/v1alpha1"
)

const mountRoot = "/var/run/kindred"

// grant gives the pod what it needs to reach a store, under the given name.
func (p *pod) grant(name string, s3 v1alpha1.S3) task.Access {
	access := task.Access{
		Endpoint: s3.Endpoint, Region: s3.Region, PathStyle: s3.PathStyle,
		Auth: cmp.Or(s3.Auth, v1alpha1.AuthSecret),
	}
	if secret := s3.SecretRef; secret != nil {
		access.EnvPrefix = "KINDRED_" + strings.ToUpper(name) + "_"
		for _, key := range []string{task.AccessKeyID, task.SecretAccessKey, task.SessionToken} {
			p.setSecretEnv(access.EnvPrefix+key, secret.Name, key, key == task.SessionToken)
		}
	}
	if ca := s3.CARef; ca != nil {
		access.CAFile = p.mountKey(name+"-ca", ca.Kind == "Secret", ca.Name, cmp.Or(ca.Key, "ca.crt"))
	}
	return access
}

// mountKey mounts one key of a Secret or ConfigMap, and returns the file's path. The volume is
// optional because a pod that waits for a volume does not say why in its status.
func (p *pod) mountKey(volume string, secret bool, name, key string) string {
	items := []corev1.KeyToPath{{Key: key, Path: key}}
	var source corev1.VolumeSource
	if secret {
		source.Secret = &corev1.SecretVolumeSource{SecretName: name, Items: items, Optional: new(true)}
	} else {
		source.ConfigMap = &corev1.ConfigMapVolumeSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: name}, Items: items, Optional: new(true),
		}
	}
	p.mount(volume, path.Join(mountRoot, volume), source)
	return path.Join(mountRoot, volume, key)
}
