apiVersion: v2
name: kindred
description: An operator that turns ratings or events in a bucket into a recommendation service
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.31.0-0"
keywords: [recommender, nearest-neighbours, operator]
