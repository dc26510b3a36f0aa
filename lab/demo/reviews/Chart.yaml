apiVersion: v2
name: reviews
description: What customers say about the shop's products.
version: 0.3.0
appVersion: 2.1.0
