apiVersion: v2
name: freshet
description: Runs one Freshet job
type: application
version: 0.2.0
appVersion: "0.2.0"
