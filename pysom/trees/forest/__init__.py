"""The container of trees and DAGs."""
